# @package _global_
# Seconds, and no download.
limit: 3
data: {size: 64}
masks: {squares: [70, 128], bins: [0.1, 0.4]}
metrics: [l1, psnr, ssim]
