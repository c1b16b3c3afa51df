# @package _global_
# The headline figures. Give it photos as data.root and irregular masks as masks.root.
masks: {squares: [96], bins: [0.1, 0.4]}
methods: [picec, telea, navier_stokes, biharmonic, patchmatch]
metrics: [l1, psnr, ssim, lpips]
