"""Finding an ONNX inpainter on disk, or by its name on huggingface.co."""

import re
from pathlib import Path

from picec.errors import InputError, describe

NAME = re.compile(r"(?P<model>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>.+\.onnx))?", re.ASCII)
LOCAL_SUFFIXES = (".onnx", ".safetensors", ".ckpt")


def onnx_file(weights: str | Path) -> Path | None:
    """The file that `weights` stands for, or None if they are not ONNX.

    OWNER/NAME and OWNER/NAME/FILE.onnx are downloaded, unless there is a folder called OWNER here:
    a slip in a local path must not be sent anywhere.
    """
    path = Path(weights).expanduser()
    name = NAME.fullmatch(weights if isinstance(weights, str) else path.as_posix())
    if (
        name
        and not Path(path.parts[0]).exists()
        and not name["model"].lower().endswith(LOCAL_SUFFIXES)
    ):
        return _downloaded(name["model"], name["file"])
    return path if path.suffix.lower() == ".onnx" else None


def _downloaded(model: str, file: str | None) -> Path:
    import huggingface_hub

    try:
        file = file or _only_file(model, huggingface_hub.list_repo_files(model))
        return Path(huggingface_hub.hf_hub_download(model, file))
    except InputError:
        raise
    except Exception as error:  # those of its HTTP client share no base class with its own
        raise InputError(
            f"{model} is no folder here, and huggingface.co does not give it: {describe(error)}"
        ) from error


def _only_file(model: str, files: list[str]) -> str:
    if not (names := [name for name in files if name.endswith(".onnx")]):
        raise InputError(f"{model} on huggingface.co has no ONNX file")
    if len(names) > 1:
        choices = ", ".join(f"{model}/{name}" for name in names)
        raise InputError(f"{model} has several ONNX files; name one of {choices}")
    return names[0]
