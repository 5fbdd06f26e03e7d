"""Runs `reprise search` with the options that follow the two files, and turns its CSV into a .npy file."""

import subprocess
import sys

from candidate_file import save

observation, candidates, *options = sys.argv[1:]
listing = subprocess.check_output(["reprise", "search", observation, "--csv", *options], text=True)
names, *lines = (line.split(",") for line in listing.splitlines())
rows = [dict(zip(names, map(float, line))) for line in lines]
save(candidates, [(row["frequency_hz"], row["z"], row.get("dm", 0), row["sigma"]) for row in rows])
