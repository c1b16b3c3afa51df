# A wider G3, for a GPU.
defaults:
  - attentive

widths: [48, 96, 160, 224]
attention: [0, 0, 1, 3]
