_target_: median.Median
size: 3
