"""The arguments and the fields that all calls share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from reprise import _core
from reprise._errors import InputError

Setting: TypeAlias = float | str | None
CPU = -1


@dataclass(frozen=True, kw_only=True, eq=False)
class RunInfo:
    """What every result says about the call that made it."""

    variant: str = field(compare=False)
    """Where the work was done: "cpu-tuned" or "cuda-tuned"."""
    notes: tuple[str, ...]
    """What was assumed or left out."""
    engine_s: float = field(compare=False)
    """The seconds that the work itself took, without those of converting and copying arrays on the host."""


def why_no_gpu() -> str | None:
    """Returns the reason why no GPU can be used, or None if one can."""
    return _core.why_no_gpu() or None


def device_number(device: object) -> int | None:
    """Returns a device as the extension takes it. A `torch.device` serves as its name does."""
    if device is None:
        return None
    name = re.fullmatch(r"cpu|(?:gpu|cuda)(?::([0-9]{1,4}))?", str(device))
    if name is None:
        raise InputError(
            f"device is {device!r}, but must be None, 'cpu', 'gpu' or a GPU with its number, as in 'gpu:1'"
        )
    return CPU if name[0] == "cpu" else int(name[1] or 0)


def switch(name: str, value: object) -> bool:
    """Also takes the commands' words, since Python would count "no" as true."""
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in ("yes", "no"):
        raise InputError(f"{name} is {value!r}, but must be True or False")
    return value.lower() == "yes"


def number_text(number: float) -> str:
    """Returns a number with all its digits. A quantity with a unit raises TypeError, as the unit would be lost."""
    return repr(float(number))


def settings_text(settings: Mapping[str, Setting]) -> dict[str, str]:
    """Returns the settings as the libraries take them. One that is None keeps its default."""
    return {
        name: str(value) if isinstance(value, str | bool) else number_text(value).removesuffix(".0")
        for name, value in settings.items()
        if value is not None
    }
