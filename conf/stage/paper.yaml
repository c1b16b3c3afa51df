# Section 4.3, whose values are the schema's defaults but for the fine-tuning below.
joint:
  steps: 50000
  lr: 1e-5
  adversary: {lr: 1e-6, first_weight: 1.0}
