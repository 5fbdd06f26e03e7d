"""Searches a series with PRESTO, and turns its list of candidates into a .npy file."""

import os
import re
import subprocess
import sys

from candidate_file import Candidate, save

SKIP = 77


def number(text: str) -> float:
    """Reads a figure as PRESTO prints it, with its error in brackets, such as 3.730(2)x10^1 or 0.0(1.0)."""
    return float(re.sub(r"\([^)]*\)", "", text).replace("x10^", "e"))


def read_candidates(listing: str) -> list[Candidate]:
    """Reads the first table. There is no file if nothing was found."""
    if not os.path.exists(listing):
        return []
    with open(listing) as file:
        rows = [line.split() for line in file.read().split("\n\n")[0].splitlines()[3:]]
    return [(number(row[6]), number(row[9]), 0.0, float(row[1])) for row in rows]


def search(observation: str, candidates: str, zmax: str, harmonics: str, flo: str, fhi: str) -> None:
    stem, ending = os.path.splitext(observation)
    if ending != ".dat":
        print("this manifest searches only a series; add --set channels=1")
        sys.exit(SKIP)
    subprocess.run(["realfft", observation], check=True)
    options = ["-zmax", zmax, "-numharm", harmonics, "-flo", flo, "-fhi", fhi]
    subprocess.run(["accelsearch", *options, stem + ".fft"], check=True)
    save(candidates, read_candidates(f"{stem}_ACCEL_{int(zmax) + int(zmax) % 2}"))


if __name__ == "__main__":
    if sys.argv[1] == "--version":
        # PRESTO's programs do not print its version, but its Python package has it.
        from importlib import metadata

        print(next((found.version for found in metadata.distributions(name="presto")), "unknown"))
    else:
        search(*sys.argv[1:])
