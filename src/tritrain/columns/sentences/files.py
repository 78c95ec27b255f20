"""Where a sentence encoder's files are: in a folder, or in Hugging Face's cache."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tritrain.errors import InputError

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_ALIASES = {
    "all-MiniLM-L6-v2": ENGLISH,
    "sentence-transformers/all-MiniLM-L6-v2": ENGLISH,
    "paraphrase-multilingual-MiniLM-L12-v2": MULTILINGUAL,
}
# Eight-bit weights are a quarter of the download and twice as fast, and learn as well.
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER, _POOLING = "tokenizer.json", "1_Pooling/config.json"
_PATIENCE = 4  # Seconds for the hub to answer.


@dataclass(frozen=True)
class EncoderFiles:
    network: Path
    tokenizer: Path
    pooling: Path | None

    @classmethod
    def among(cls, find: Callable[[str], Path | None]) -> Self | None:
        network, tokenizer = next(filter(None, map(find, _NETWORKS)), None), find(_TOKENIZER)
        return cls(network, tokenizer, find(_POOLING)) if network and tokenizer else None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.pooling, self.tokenizer, self.network) if path]


def full_name(name: str) -> str:
    """A folder's absolute path, or a model's name on the hub."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else _ALIASES.get(name, name)


def find_files(name: str, may_download: bool) -> EncoderFiles:
    """The hub is asked only for a model that is not on this machine yet."""
    if Path(name).is_dir():
        files = EncoderFiles.among(lambda file: _existing(Path(name, file)))
        if files is None:
            raise InputError(f"The folder {name} needs onnx/model.onnx and {_TOKENIZER}.")
        return files
    from huggingface_hub import try_to_load_from_cache

    try:
        files = EncoderFiles.among(lambda file: _existing(try_to_load_from_cache(name, file)))
    except ValueError:
        raise InputError(f"{name!r} is neither a folder nor a model's name.") from None
    if files is None and not may_download:
        raise InputError(f"{name} is not on this machine.")
    return files or _download(name)


def _existing(path: object) -> Path | None:
    return Path(path) if isinstance(path, str | Path) and Path(path).is_file() else None


def _bar() -> type:
    """The hub's progress bar, which also logs its steps for a program that draws its own."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        done = 0

        def update(self, n: float | None = 1) -> None:
            self.done += int(n or 0)
            progress = "Downloading the sentence encoder", self.done, self.total
            logging.getLogger("tritrain.progress").info("%s: %s of %s", *progress)
            super().update(n)

    return Bar


def _download(name: str) -> EncoderFiles:
    from huggingface_hub import hf_hub_download, model_info

    try:
        # A download would try again for minutes where there is no network. This does not.
        listed = model_info(name, timeout=_PATIENCE, files_metadata=True).siblings or []
        sizes = {Path(file.rfilename): file.size or 0 for file in listed}
        wanted = EncoderFiles.among(lambda file: Path(file) if Path(file) in sizes else None)
        if wanted is None:
            raise InputError(f"{name} has no onnx/model.onnx with a {_TOKENIZER}.")
        megabytes = round(sum(sizes[path] for path in wanted.paths) / 1e6)
        logging.getLogger("tritrain").warning(
            "Downloading the sentence encoder %s%s from Hugging Face, on its first use only. "
            "No text leaves this machine. --encoder words does without it.",
            name,
            f" ({megabytes} MB)" if megabytes else "",
        )
        for path in wanted.paths:
            hf_hub_download(name, path.as_posix(), etag_timeout=_PATIENCE, tqdm_class=_bar())
    except InputError:
        raise
    except Exception as error:  # The hub's client lets those of its HTTP library through.
        reason = (
            str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
            or type(error).__name__
        )
        raise InputError(f"{name} could not be downloaded ({reason}).") from None
    return find_files(name, may_download=False)
