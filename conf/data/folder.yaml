# Any folder of photos. Without a root: scikit-image's sample photos.
root: null
