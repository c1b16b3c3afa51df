spectrum:
  function: {_target_: spectrum.SpectrumLoss, floor: 0.01}
  weight: 0.1
  compares: image
