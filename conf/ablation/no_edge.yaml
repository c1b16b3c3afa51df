# @package _global_
# G3 is guided by colours alone.
model: {paths: [color]}
stages: [color, completion]
