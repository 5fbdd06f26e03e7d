"""Image subtraction, pulsar search, Minkowski functionals and PCA-SIFT, on the CPU or an NVIDIA GPU.

`subtract`, `search`, `minkowski`, `features` and `match` do for arrays what the commands of the same names do for
files. They take NumPy arrays, and CuPy arrays and PyTorch tensors on a GPU. Each has a class behind it that keeps its
memory from one call to the next. `load` reads the benchmark's result files, and `variant` makes a function one of
the benchmark's variants.
"""

import os

from reprise import _core
from reprise._calls import RunInfo, why_no_gpu
from reprise._errors import FitWarning, InputError, Unavailable
from reprise._minkowski import Functionals, VolumeAnalyser, minkowski
from reprise._pcasift import FeatureFinder, FeatureMatcher, Features, Matches, features, match
from reprise._pulsar import Candidate, PulsarSearcher, Search, search
from reprise._resident import Variant, stage, variant
from reprise._results import load
from reprise._subtraction import Detector, Difference, ImageSubtractor, Subtraction, TemplateSubtractor, subtract

__all__ = [
    "Candidate",
    "Detector",
    "Difference",
    "FeatureFinder",
    "FeatureMatcher",
    "Features",
    "FitWarning",
    "Functionals",
    "ImageSubtractor",
    "InputError",
    "Matches",
    "PulsarSearcher",
    "RunInfo",
    "Search",
    "Subtraction",
    "TemplateSubtractor",
    "Unavailable",
    "Variant",
    "VolumeAnalyser",
    "features",
    "load",
    "match",
    "minkowski",
    "search",
    "stage",
    "subtract",
    "variant",
    "why_no_gpu",
]

__version__: str = _core.version()

# A child of fork() has none of OpenMP's threads, and would wait for them for ever unless they had been ended.
os.register_at_fork(before=_core.end_idle_threads)
