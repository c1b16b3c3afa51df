# @package _global_
# Section 4.4, for an MRI volume: one parameter at a time, and convergence at the defaults.
masks: {rates: [0.1]}
methods: [dap]
sensitivity:
  lam: [0.01, 0.1, 1, 10, 100]
  b1: [1, 10, 100, 1000, 10000]
  b2: [0.1, 1, 10, 100, 1000]
  b3: [0.0003, 0.003, 0.03, 0.3, 3]
