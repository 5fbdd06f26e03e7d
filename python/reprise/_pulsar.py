"""The search for pulsars."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from reprise import _core
from reprise._arrays import AnyArray, view_of
from reprise._calls import RunInfo, Setting, device_number, number_text, settings_text, switch
from reprise._errors import InputError

DmRange: TypeAlias = float | tuple[float, float] | tuple[float, float, float] | str
Interference: TypeAlias = float | Iterable[float | tuple[float, float]] | str | os.PathLike[str]
Channels: TypeAlias = int | Iterable[int] | str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One possible pulsar, with the columns of `reprise search`."""

    frequency_hz: float
    period_s: float
    z: float
    """The Fourier bins by which the fundamental drifts."""
    dm: float
    harmonics: int
    power: float
    sigma: float
    false_alarms: float
    """How many candidates as strong as this one noise alone would give in the whole search."""


@dataclass(frozen=True, kw_only=True)
class Search(RunInfo):
    """What a search found. It also serves as the sequence of its candidates."""

    candidates: list[Candidate]
    """The best first. `pandas.DataFrame(candidates)` makes a table of them."""
    trial_dms: list[float] = field(repr=False)
    masked_channels: list[int]
    masked_share: float
    """The share of all samples that the cleaning masked."""
    samples: int
    """The samples in time that were searched. A few at the end may be left out."""
    duration_s: float
    sigma_threshold: float
    cells_over_threshold: int
    false_alarms_expected: float

    def __len__(self) -> int:
        return len(self.candidates)

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates)

    def __getitem__(self, index: int) -> Candidate:
        return self.candidates[index]


def _range_text(numbers: Any) -> str:
    return ":".join(number_text(number) for number in ([numbers] if np.ndim(numbers) == 0 else numbers))


def _items(given: Any) -> list[Any]:
    return list(given) if np.iterable(given) else [given]


def _interference_text(given: Interference | None) -> str | None:
    if given is None or isinstance(given, str | os.PathLike):
        return None if given is None else os.fspath(given)
    if isinstance(given, tuple) and len(given) > 1 and all(np.ndim(item) == 0 for item in given):
        raise InputError(f"ignore={given} could be one line or several; give [{given}] for one, or {list(given)}")
    return ",".join(_range_text(line) for line in _items(given)) or None


def _channels_text(given: Channels | None) -> tuple[str | None, int | None]:
    """Also returns the number of channels, if there is a truth value for each."""
    if given is None or isinstance(given, str | os.PathLike):
        return None if given is None else os.fspath(given), None
    channels = np.asarray(_items(given))
    are_flags = channels.dtype == bool
    numbers = np.flatnonzero(channels) if are_flags else channels
    return ",".join(str(number) for number in numbers) or None, len(channels) if are_flags else None


def _dm_text(given: Any) -> str | None:
    if given is None or isinstance(given, str):
        return given
    if np.ndim(given) > 0 and len(given) > 2 and not isinstance(given, tuple):
        raise InputError("dm cannot list the trials; give one DM, or a tuple (low, high) or (low, high, step)")
    return _range_text(given)


class PulsarSearcher:
    """Does what `search` does, and keeps its copy of the samples for the next observation of the same size."""

    def __init__(
        self,
        *,
        dm: DmRange | None = None,
        ignore: Interference | None = None,
        mask_channels: Channels | None = None,
        cleaning: bool = True,
        sifting: bool = True,
        device: str | None = None,
        **settings: Setting,
    ) -> None:
        if settings.get("sigma") is not None and settings.get("false_alarms") is not None:
            raise InputError("give sigma or false_alarms, not both")
        masked, self._channels = _channels_text(mask_channels)
        settings |= {
            "dm": _dm_text(dm),
            "ignore": _interference_text(ignore),
            "mask_channels": masked,
            "cleaning": "yes" if switch("cleaning", cleaning) else "no",
            "sifting": "yes" if switch("sifting", sifting) else "no",
        }
        self._searcher = _core.PulsarSearcher(device_number(device), settings_text(settings))

    def run(
        self, samples: AnyArray, sample_s: float, channel_mhz: Iterable[float] = (), *, series_dm: float = 0.0
    ) -> Search:
        """Searches one series or filterbank."""
        frequencies = [float(frequency) for frequency in channel_mhz]
        if self._channels not in (None, len(frequencies)):
            raise InputError(f"mask_channels has {self._channels} truth values, for {len(frequencies)} channels")
        fields = self._searcher.run(view_of(samples, nan_for_masked=True), float(sample_s), frequencies, series_dm)
        fields["candidates"] = [Candidate(**columns) for columns in fields["candidates"]]
        return Search(**fields)


def search(
    samples: AnyArray,
    sample_s: float,
    channel_mhz: Iterable[float] = (),
    *,
    series_dm: float = 0.0,
    dm: DmRange | None = None,
    ignore: Interference | None = None,
    mask_channels: Channels | None = None,
    cleaning: bool = True,
    sifting: bool = True,
    device: str | None = None,
    **settings: Setting,
) -> Search:
    """Cleans an observation, searches it for pulsars, and refines the candidates, as `reprise search` does.

    Args:
        samples: A dedispersed series, or a filterbank of the shape (time, channel). NaN and masked samples are left out.
        sample_s: The seconds from one sample to the next.
        channel_mhz: The frequency of each channel of a filterbank.
        series_dm: The DM at which a series was dedispersed. The candidates only repeat it.
        dm: For a filterbank: one DM, (low, high) or (low, high, step). By default it runs from 0 to 1000.
        ignore: Interference, which is blanked with its harmonics: a list of frequencies in Hz, each perhaps as
            (frequency, width), or a file such as PRESTO's .birds.
        mask_channels: Channels to leave out: their numbers from 0, a truth value for each channel, or a file.
        cleaning: Whether to level the channels, and to look for bad channels, gaps and bursts.
        sifting: If False, the best of every Fourier bin and DM is listed, echoes included.
        device: "cpu", "gpu" or "gpu:N". By default it is the GPU that holds the array, or else the command's choice.
        **settings: The command's other options: algorithm, harmonics, zmax, flo, fhi, sigma, false_alarms, levels
            and batch.
    """
    searcher = PulsarSearcher(
        dm=dm, ignore=ignore, mask_channels=mask_channels, cleaning=cleaning, sifting=sifting, device=device, **settings
    )
    return searcher.run(samples, sample_s, channel_mhz, series_dm=series_dm)
