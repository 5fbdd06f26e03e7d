"""The benchmark's result files as tidy rows."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from reprise._errors import InputError

Row: TypeAlias = dict[str, Any]


def load(results: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], *, cold: bool = False) -> list[Row]:
    """Reads result files as rows for `pandas.DataFrame`, with one row for each sample and stage of each passed case.

    The stage "total" is the whole run, and `seconds` is the time. Each row also has the case's parameters, the machine,
    the commit and the date. Compare only rows that have the same `clock`.

    Args:
        results: A result file, a folder, or several of either. A folder stands for every result in it and below it.
        cold: Whether to add a row for each launch's cold time, whose `clock` is "cold" and whose stage is "total".

    Raises:
        InputError: A named file is no result, a folder has none, or a JSON file is damaged.
        OSError: A file cannot be read.
    """
    names = [results] if isinstance(results, str | os.PathLike) else results
    rows: list[Row] = []
    for file, result in dict(found for name in names for found in _results_in(Path(name))).items():
        try:
            for case in result["cases"]:
                if case["status"] == "passed":
                    shared = _describe(file, result, case)
                    rows += (_with_parameters(shared | timing, case) for timing in _timings(case, cold))
        except (AttributeError, LookupError, TypeError) as error:
            raise InputError(f"{file}: is not a whole result file ({error!r})") from error
    return rows


def _results_in(path: Path) -> list[tuple[Path, Row]]:
    files = sorted(file for file in path.rglob("*.json") if file.is_file()) if path.is_dir() else [path]
    found = [(file, result) for file in files if (result := _read(file)) is not None]
    if not found:
        raise InputError(f"{path}: " + ("has no result files" if path.is_dir() else "is not a result file"))
    return found


def _read(file: Path) -> Row | None:
    """Returns None for JSON of another kind, such as a spec or a paper."""
    try:
        content = json.loads(text := file.read_bytes())
    except ValueError as error:
        # A file that a person wrote may have comments. A result names its schema at its start.
        if b'"schema"' not in text[:64] and (b"//" in text or b"/*" in text):
            return None
        raise InputError(f"{file}: is not valid JSON ({error})") from error
    if not isinstance(content, dict) or not {"schema", "cases"} <= content.keys():
        return None
    if content["schema"] != 1:
        raise InputError(f"{file}: has schema {content['schema']!r}, and this release reads only schema 1")
    return content


def _describe(file: Path, result: Row, case: Row) -> Row:
    machine, build, program = result["machine"], result["build"], case.get("program") or {}
    gpus = machine.get("gpus") or []
    uses_gpu = "gpu" in case.get("needs", "") and case.get("device", 0) < len(gpus)
    return {
        "workload": case["workload"],
        "variant": case["variant"],
        "clock": program.get("clock", "warm"),
        "check": program.get("check", "full"),
        "needs": case.get("needs"),
        "threads": case.get("threads"),
        "seed": case.get("seed"),
        "input_digest": case.get("input_digest"),
        "workload_version": case.get("workload_version"),
        "program_version": program.get("version"),
        "program_digest": program.get("digest"),
        "machine": machine.get("name"),
        "cpu": machine["cpu"]["name"],
        "gpu": gpus[case.get("device", 0)]["name"] if uses_gpu else None,
        "version": build["version"],
        "commit": build["commit"],
        "dirty": build["dirty"],
        "date": result.get("started"),
        "file": str(file),
    }


def _timings(case: Row, cold: bool) -> Iterator[Row]:
    launches = case.get("launches", [])
    for stage, times in [("total", case["total_s"]), *case.get("stages", {}).items()]:
        samples = times["samples"]
        for sample, seconds in enumerate(samples):
            launch = launches[sample] if len(launches) == len(samples) else None
            yield {"stage": stage, "sample": sample, "launch": launch, "seconds": seconds}
    # A program on the cold clock has given its cold times already.
    if cold and "cold_s" in case and (case.get("program") or {}).get("clock") != "cold":
        for launch, seconds in enumerate(case["cold_s"]["samples"]):
            yield {"stage": "total", "sample": launch, "launch": launch, "seconds": seconds, "clock": "cold"}


def _with_parameters(row: Row, case: Row) -> Row:
    return row | {f"parameter_{name}" if name in row else name: value for name, value in case["parameters"].items()}
