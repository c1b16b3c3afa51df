# @package _global_
# k = 1 in place of 3.
stage:
  edge: &once {adversary: {updates: 1}}
  color: *once
  completion: *once
  joint: *once
