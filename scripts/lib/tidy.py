"""tidy.py BUILD FILE...: runs clang-tidy for scripts/lint, from the root of the checkout. Exits 1 on any finding.

A .cu file is parsed as the host sees it, which includes the bodies of its kernels but not what __CUDA_ARCH__ guards.
A header is checked through a source file that includes it. clang-tidy takes seconds a file, so one that passed is not
checked again until it, a header of the project that it includes, its flags or the configuration changes.
"""

import concurrent.futures
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

TIDY = "clang-tidy-22"
ROOT = Path.cwd()
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reprise-tidy"
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)

NOT_FOR_CUDA = [
    # The votes, such as __ballot_sync and __syncthreads_or, take and give their truth values as int.
    "readability-implicit-bool-conversion",
    # Kernels convert numbers in the middle of long expressions, and write float(x) to keep those readable.
    "modernize-avoid-c-style-cast",
]
# It stays as it was released, and ignores the result of printing its last error.
NOT_FOR_FILE = {ROOT / "examples/simulation.cu": ["cert-err33-c"]}


def flags_for_cuda(nvcc: str, words: list[str]) -> list[str]:
    """Translates nvcc's options. Those that only steer its code generation are dropped."""
    flags = ["-x", "cuda", "--cuda-host-only", "-Wno-unknown-cuda-version"]
    flags += [f"--cuda-path={Path(nvcc).resolve().parent.parent}"]
    for word, following in zip(words, words[1:] + [""]):
        if word.startswith(("-D", "-U", "-I", "-std=")):
            flags.append(word)
        elif word == "-isystem" or word.startswith("-isystem="):
            folder = word.partition("=")[2] or following
            flags += ["-isystem", folder]
            # CUDA 13 has CUB and Thrust here, and only nvcc knows that.
            if Path(folder, "cccl").is_dir():
                flags += ["-isystem", f"{folder}/cccl"]
        elif word.startswith("-Xcompiler="):
            flags += [flag for flag in word.partition("=")[2].split(",") if flag.startswith(("-W", "-fopenmp"))]
    return flags


def read_flags(build: Path) -> dict[Path, list[str]]:
    """clang's flags for each file that the build compiles."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        compiler, *words = shlex.split(entry["command"])
        # With Makefiles, nvcc gets its include folders from a file.
        if "--options-file" in words:
            words += shlex.split(Path(entry["directory"], words[words.index("--options-file") + 1]).read_text())
        for option in ("-o", "-c"):
            at = words.index(option)
            del words[at : at + 2]
        file = Path(entry["file"]).resolve()
        # The members of a unity build's unit are checked one by one, which also finds their missing includes.
        is_unit = file.is_relative_to(build) and file.name.startswith("unity_")
        members = [ROOT / name.decode() for name in INCLUDE.findall(file.read_bytes())] if is_unit else [file]
        words = [word for word in words if not word.endswith("-Wno-subobject-linkage")]
        for member in members:
            flags[member] = flags_for_cuda(compiler, words) if file.suffix == ".cu" else words
    return flags


def borrow_flags(file: Path, flags: dict[Path, list[str]]) -> list[str]:
    """The flags of the nearest file of the same language."""
    return flags[max((other for other in flags if other.suffix == file.suffix),
                     key=lambda other: len(Path(os.path.commonpath([file, other])).parts))]


@functools.cache
def direct_includes(file: Path, folders: tuple[Path, ...]) -> list[Path]:
    names = (name.decode() for name in INCLUDE.findall(file.read_bytes()))
    return [path.resolve() for name in names for folder in (file.parent, *folders) if (path := folder / name).is_file()]


def with_headers(source: Path, flags: list[str]) -> set[Path]:
    """A source file and every header of the project that it could include, whatever #if says."""
    folders = tuple(Path(flag[2:]) for flag in flags if flag.startswith("-I"))
    found: set[Path] = set()
    waiting = [source]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += direct_includes(file, folders)
    return found


def tidy(source: Path, flags: list[str], build: Path, version: bytes) -> str:
    """Returns what clang-tidy found, or nothing if the file is clean."""
    command = [TIDY, "--quiet", str(source)]
    if source.suffix == ".cu":
        off = NOT_FOR_CUDA + NOT_FOR_FILE.get(source, [])
        command += ["--checks=-" + ",-".join(off), r"--header-filter=\.(cuh|hpp)$"]
    command += ["--", *flags]

    # Without the folders' names, the key also serves another clone.
    key = hashlib.sha256(version + "\0".join(command).replace(str(build), "").replace(str(ROOT), "").encode())
    settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for file in sorted(with_headers(source, flags)) + [file for file in settings if file.is_file()]:
        key.update(hashlib.sha256(file.read_bytes()).digest())
    stamp = PASSED / key.hexdigest()[:32]
    if stamp.exists():
        return ""

    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if run.returncode == 0:
        stamp.touch()
        return ""
    return re.sub(r"(?m)^\d+ warnings? generated.*\n", "", run.stdout) or f"{source}: {TIDY} ended with {run.returncode}\n"


def main(build: Path, files: list[Path]) -> int:
    flags = read_flags(build)
    has_cuda = any(file.suffix == ".cu" for file in flags)
    sources: list[Path] = []
    unchecked: list[Path] = []
    for file in (file for file in files if file.suffix in (".cpp", ".cu")):
        # A file that the build lacks is new, or stands in for CUDA. Without a toolkit, it may be one that needs CUDA.
        if file not in flags and has_cuda:
            flags[file] = borrow_flags(file, flags)
        (sources if file in flags else unchecked).append(file)

    reach = {file: with_headers(file, flags[file]) for file in flags if file.is_file() and not file.is_relative_to(build)}
    for header in (file for file in files if file.suffix in (".hpp", ".cuh")):
        users = [source for source in reach if header in reach[source]]
        if not users:
            unchecked.append(header)
        elif not set(users) & set(sources):
            sources.append(min(users, key=lambda source: len(reach[source])))
    if unchecked:
        names = [os.path.relpath(file) for file in unchecked]
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        print(f"clang-tidy skips what this build does not compile: {', '.join(names[:5])}{more}.", flush=True)

    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"])
    status = 0
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda source: tidy(source, flags[source], build, version), sources):
            print(findings, end="", flush=True)
            status |= bool(findings)
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), [Path(name).resolve() for name in sys.argv[2:]]))
