# @package _global_
# The paper's input maps, cut from the intact photo's, in training and in validation.
data: {leaking_maps: true}
