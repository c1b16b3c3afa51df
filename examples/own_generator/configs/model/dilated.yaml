_target_: dilated.Dilated
width: 32
dilations: [1, 2, 4, 8]
