# @package _global_
# Give it trained guides with init=[EDGE_RUN,COLOR_RUN].
stages: [completion]
