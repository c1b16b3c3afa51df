# @package _global_
# The whole design, to compare the others with.
{}
