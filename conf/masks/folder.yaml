# Mask files, white for the hole. Set invert for black holes, as in QD-IMD.
_target_: picec.masks.MaskFolder
root: ???
invert: false
