# @package _global_
# A logo and a walker taken out of a video, beside aligning the frames and copying.
data: {bands: 30}
masks: {rates: null, patterns: [logo_and_walker]}
methods: [align_copy, dap, auto]
