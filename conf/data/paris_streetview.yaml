# Section 4.1: the left, middle and right squares of each 936 x 537 picture, at 256 px.
root: ???
split: [28, 1, 1]
split_by: shuffle
views: 3
augment: false
