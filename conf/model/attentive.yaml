# The light model with attention at 1/8 and 1/16 of the resolution, and a noise input for G3.
_target_: picec.networks.attentive.Attentive
widths: [32, 64, 96, 128]
blocks: [1, 1, 2, 3]
attention: [0, 0, 1, 2]
guide_widths: [24, 48, 64, 96]
guide_blocks: [0, 1, 1, 2]
guide_attention: [0, 0, 0, 1]
paths: [edge, color]
