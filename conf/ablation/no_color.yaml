# @package _global_
# EdgeConnect's design: G3 is guided by edges alone.
model: {paths: [edge]}
stages: [edge, completion]
