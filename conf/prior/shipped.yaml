# The shipped networks, but for those that prior.weights or prior.onnx replace.
# Another file of this group can name a prior of your own by _target_: see docs/benchmarks.md.
defaults:
  - networks_schema
