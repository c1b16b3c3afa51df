# Table 1.
_target_: picec.networks.paper.Paper
width: 64
blocks: 8
paths: [edge, color]
