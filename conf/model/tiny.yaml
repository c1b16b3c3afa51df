# The light model at a size for smoke tests.
_target_: picec.networks.light.Light
widths: [8, 8, 16, 16]
blocks: [1, 1, 2, 3]
guide_widths: [8, 8, 8, 8]
guide_blocks: [0, 1, 1, 2]
paths: [edge, color]
