"""From a folder of photos to the tables of both papers.

    python examples/paper_tables.py my/photos outputs/tables            # wants a GPU
    python examples/paper_tables.py my/photos outputs/trial --quick     # tiny, and no download

It trains PIC-EC and CRUNet, and scores them on the tenth of the photos that neither has seen.
"""

import argparse
import subprocess
import sysconfig
from pathlib import Path

QUICK = {
    "picec-train": ["experiment=smoke", "trainer.max_steps=2"],
    "picec-evaluate": ["experiment=smoke", "limit=1"],
    "lrtc-train": ["experiment=smoke", "trainer.max_steps=2"],
    "lrtc-benchmark": ["masks.patterns=scribbles", "methods=[tnn,inpaint,dap]"],
}


def quoted(path: Path) -> str:
    """In Hydra's quotes, which a name with a comma or an accent needs."""
    return "'{}'".format(str(path).replace("'", "\\'"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("photos", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--quick", action="store_true", help="tiny networks and one test picture")
    arguments = parser.parse_args()

    def run(app: str, name: str, *overrides: str) -> Path:
        folder = arguments.output / name
        command = [Path(sysconfig.get_path("scripts"), app), f"hydra.run.dir={quoted(folder)}"]
        shortened = QUICK[app] if arguments.quick else []
        if status := subprocess.call([*command, *overrides, *shortened]):
            raise SystemExit(status)
        return folder

    data = [f"data.root={quoted(arguments.photos)}", "data.split=[8,1,1]", "data.split_by=shuffle"]
    picec = run("picec-train", "picec", *data)
    crunet = run("lrtc-train", "crunet", *data, "model=crunet_small")

    # PIC-EC's Tables 3 to 5. The evaluation keeps the test pictures, cut to squares.
    evaluation = run("picec-evaluate", "evaluation", *data, f"weights={quoted(picec)}")

    # DAP-LRTC's section 4.1, which has eight colour images, with both networks plugged in.
    pictures = sorted((evaluation / "originals").iterdir())[:8]
    benchmark = run(
        "lrtc-benchmark",
        "benchmark",
        "experiment=images",
        f"data.paths=[{','.join(map(quoted, pictures))}]",
        f"prior.weights=[{quoted(picec)},{quoted(crunet)}]",
    )
    print(f"PIC-EC: {evaluation / 'results.tex'}\nDAP-LRTC: {benchmark / 'results.tex'}")


if __name__ == "__main__":
    main()
