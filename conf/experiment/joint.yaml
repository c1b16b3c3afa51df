# @package _global_
# Give it trained generators with init=RUN.
stages: [joint]
