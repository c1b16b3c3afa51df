# Section 4.1: the 30,000 faces, area-resized to 256 px and split 28,000 / 1,000 / 1,000.
root: ???
split: [28, 1, 1]
split_by: shuffle
augment: false
