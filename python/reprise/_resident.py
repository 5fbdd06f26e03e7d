"""Makes a Python function a resident variant of the benchmark. docs/programs.md sets out the protocol."""

import inspect
import json
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from reprise._errors import Unavailable

P = ParamSpec("P")
R = TypeVar("R")

_seconds: dict[str, float] = {}
_open_stages: list[str] = []


def _wait_for_gpu() -> None:
    """Only libraries that the program has imported itself are asked. The harness hides the GPU from a CPU's variant."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    if cupy := sys.modules.get("cupy"):
        cupy.cuda.runtime.deviceSynchronize()


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Times a block of a variant's function as a stage. Blocks of one name are added up, and blocks may not nest.

    It waits at both ends for the GPU work that CuPy and PyTorch have queued, which includes Triton's. With any other
    library, such as JAX, wait for the result inside the block.
    """
    if _open_stages:
        raise RuntimeError(f"the stage '{name}' lies inside '{_open_stages[0]}', and stages may not nest")
    _wait_for_gpu()
    _open_stages.append(name)
    start = time.perf_counter()
    try:
        yield
        _wait_for_gpu()
    finally:
        _seconds[name] = _seconds.get(name, 0) + time.perf_counter() - start
        _open_stages.clear()


def _read(path: Path) -> Any:
    if path.is_dir():
        return [np.load(file) for file in sorted(path.glob("*.npy"))]
    if path.suffix == ".fits":
        from astropy.io import fits

        return fits.getdata(path, memmap=False).astype(np.float32)
    return np.load(path) if path.suffix == ".npy" else path


def _write(path: Path, value: Any) -> None:
    if value is None:
        raise TypeError(f"the function must return the output '{path.stem}', or take its file as an argument")
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    elif hasattr(value, "__cuda_array_interface__"):
        value = value.get()
    if path.suffix == ".fits":
        from astropy.io import fits

        fits.writeto(path, np.asarray(value))
    else:
        np.save(path, np.asarray(value), allow_pickle=False)


class Variant(Generic[P, R]):
    """A function that can take the benchmark's jobs. It may still be called as before."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._parameters = inspect.signature(function).parameters
        self.__doc__ = function.__doc__

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*args, **kwargs)

    def serve(self) -> None:
        """Takes jobs on standard input until that is closed. From here on, print() goes to standard error."""
        if sys.stdin.isatty():
            sys.exit('This program takes its jobs from `reprise run --program`, whose manifest needs "resident": true.')
        sys.stdout.flush()
        with os.fdopen(os.dup(1), "w") as replies:
            os.dup2(2, 1)
            print(json.dumps({"ready": True}), file=replies, flush=True)
            for line in sys.stdin:
                print(json.dumps(self._reply_to(json.loads(line))), file=replies, flush=True)

    def _reply_to(self, job: Mapping[str, Any]) -> dict[str, Any]:
        _seconds.clear()
        try:
            self._do(job)
        except Unavailable as reason:
            return {"skip": str(reason)}
        except Exception as error:
            traceback.print_exc()
            return {"error": f"{type(error).__name__}: {error}"}
        return {"done": True, "stages": _seconds}

    def _do(self, job: Mapping[str, Any]) -> None:
        with stage("read"):
            arguments = self._arguments(job)
        start = time.perf_counter()
        function: Callable[..., Any] = self._function
        result = function(**arguments)
        _wait_for_gpu()
        if len(_seconds) == 1:
            _seconds["python"] = time.perf_counter() - start
        with stage("write"):
            owed = {name: Path(file) for name, file in job["outputs"].items() if name not in arguments}
            if len(owed) > 1 and not isinstance(result, Mapping):
                raise TypeError(f"the function must return a dict of {', '.join(owed)}, or the manifest list its outputs")
            for name, path in owed.items():
                _write(path, result.get(name) if isinstance(result, Mapping) else result)
            # Giving back large arrays takes time too.
            del arguments, result

    def _arguments(self, job: Mapping[str, Any]) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for name, parameter in self._parameters.items():
            if name in job["inputs"]:
                path = Path(job["inputs"][name])
                arguments[name] = path if parameter.annotation in (Path, "Path", "pathlib.Path") else _read(path)
            elif name in job["outputs"]:
                arguments[name] = Path(job["outputs"][name])
            elif name in job["parameters"]:
                arguments[name] = job["parameters"][name]
            elif parameter.default is parameter.empty:
                offered = ", ".join([*job["inputs"], *job["outputs"], *job["parameters"]])
                raise TypeError(f"the function's argument '{name}' is none of these: {offered}")
        return arguments


def variant(function: Callable[P, R]) -> Variant[P, R]:
    """Makes a function a resident variant, whose `serve` method takes the jobs of `reprise run --program`.

    Each argument is named after one of the workload's inputs, outputs or parameters, as `reprise list` shows them. An
    input arrives as a NumPy array, or as its file if the argument is annotated as a Path. An output arrives as the file
    to write. The function returns the other outputs: one array or number, or a dict of them by name. It raises
    `Unavailable` for a problem that it cannot take.
    """
    return Variant(function)
