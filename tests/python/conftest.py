import json
import os
import subprocess
from pathlib import Path

import pytest


def pytest_terminal_summary(terminalreporter):
    """Prints the lines that scripts/test gathers into its summary."""
    for reason in {report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])}:
        terminalreporter.write_line("skipped: " + reason.removeprefix("Skipped: "))


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the program in the test's own folder, which becomes the current one, and returns its JSON."""
    if "REPRISE_PROGRAM" not in os.environ:
        pytest.skip("needs the program, and REPRISE_PROGRAM does not name it")
    program = Path(os.environ["REPRISE_PROGRAM"]).resolve()
    monkeypatch.chdir(tmp_path)

    def run(line):
        done = subprocess.run([program, *line.split()], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in line else None

    return run
