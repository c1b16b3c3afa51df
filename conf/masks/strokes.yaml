_target_: picec.masks.Strokes
width: [0.02, 0.15]
coverage: [0.1, 0.4]
