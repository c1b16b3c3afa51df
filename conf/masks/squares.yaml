# Section 4.2: one square of half the side, 128 px at 256, at a random place.
_target_: picec.masks.Squares
side: [0.5, 0.5]
count: 1
overhang: 0.0
