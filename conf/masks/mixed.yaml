_target_: picec.masks.Mixture
weights: {strokes: 0.66, squares: 0.3, speckle: 0.04}
kinds:
  strokes:
    _target_: picec.masks.Strokes
    width: [0.01, 0.22]
    coverage: [0.1, 0.55]
  squares:
    _target_: picec.masks.Squares
    side: [0.12, 0.55]
    count: 3
    overhang: 0.3
  speckle:
    _target_: picec.masks.Speckle
    coverage: [0.2, 0.9]
