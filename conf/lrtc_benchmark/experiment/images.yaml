# @package _global_
# Section 4.1: colour images with the same holes in all channels.
# masks.files=FOLDER masks.patterns=null takes mask files in place of these.
masks: {rates: null, patterns: [scribbles, grid, blocks]}
methods: [halrtc, tnn, dctnn, ftnn, dp3lrtc, inpaint, dap, tctv, auto]
