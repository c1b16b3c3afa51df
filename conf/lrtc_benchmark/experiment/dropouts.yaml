# @package _global_
# Whole frames or slices lost, and dead columns, beside a spline and regression along the bands.
masks: {rates: null, patterns: [lost_bands, dead_stripe, stripes]}
methods: [spline, regression, dap, auto]
