# @package _global_
stages: [color]
