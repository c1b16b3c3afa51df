# Channels and residual blocks at 1/2, 1/4, 1/8 and 1/16 of the resolution.
_target_: picec.networks.light.Light
widths: [32, 64, 96, 128]
blocks: [1, 1, 2, 3]
guide_widths: [24, 48, 64, 96]
guide_blocks: [0, 1, 1, 2]
paths: [edge, color]
