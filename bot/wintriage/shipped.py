"""Finds the data that ships with the package, in a wheel or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def model_file(name: str) -> Path:
    return _find(f"model/{name}")


def training_data_folder() -> Path:
    return _find("training_data")


def _find(relative: str) -> Path:
    in_checkout = _PACKAGE.parent.name == "bot" and not (_PACKAGE / relative).exists()
    return (_PACKAGE.parents[1] if in_checkout else _PACKAGE) / relative
