# @package _global_
# Section 4.2: 50 frames, with holes and with scattered entries missing.
data: {bands: 50}
masks: {rates: [0.1], patterns: [video_holes]}
methods: [halrtc, tnn, dctnn, ftnn, dp3lrtc, inpaint, dap, tctv, auto]
