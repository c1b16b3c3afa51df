# @package _global_
# Section 4.3: multispectral images.
masks: {rates: [0.03, 0.05]}
methods: [halrtc, tnn, dctnn, ftnn, dp3lrtc, inpaint, dap, tctv, auto]
