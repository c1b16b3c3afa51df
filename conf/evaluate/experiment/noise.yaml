# @package _global_
# Section 4.8, as a sweep over the noise.
masks: {squares: [96], bins: [0.1, 0.4]}
methods: [picec]
metrics: [psnr, ssim]
keep_results: false
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      noise: 0,5,10,20,40
