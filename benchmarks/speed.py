"""Times each feature through each interface, beside its peer where it has one. Prints Markdown."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from time_page import page
from time_photos import photo_formats, photo_sizes, photos
from time_tensors import solvers, tensor_command, tensor_formats, tensor_sizes
from time_training import experiments, training

from picec.utils.device import fast_dtype

PARTS = {
    part.__name__: part
    for part in (
        *(photos, photo_sizes, photo_formats, page, training, experiments),
        *(solvers, tensor_command, tensor_sizes, tensor_formats),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    names = parser.parse_args().only
    precision = fast_dtype(torch.device("cpu"))
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {precision}")
    for name in names:
        with TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
