# @package _global_
stages: [edge]
