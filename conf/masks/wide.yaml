# `mixed` with the outlines of objects, thin scratches, and holes of up to 70 % of the picture.
_target_: picec.masks.Mixture
weights: {strokes: 0.42, objects: 0.26, squares: 0.22, scratches: 0.08, speckle: 0.02}
kinds:
  strokes: {_target_: picec.masks.Strokes, width: [0.01, 0.25], coverage: [0.1, 0.7]}
  objects: {_target_: picec.masks.Objects, extent: [0.2, 0.9], count: 3}
  squares: {_target_: picec.masks.Squares, side: [0.12, 0.7], count: 3, overhang: 0.3}
  scratches: {_target_: picec.masks.Strokes, width: [0.005, 0.04], coverage: [0.05, 0.3]}
  speckle: {_target_: picec.masks.Speckle, coverage: [0.2, 0.9]}
