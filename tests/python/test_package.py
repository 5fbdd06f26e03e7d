import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import reprise
import synthetic


def python(*arguments, **options):
    done = subprocess.run([sys.executable, "-B", *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_manuals_first_example_prints_what_it_shows(root, tmp_path):
    blocks = re.findall(r"```(\w*)\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    first = [language for language, _ in blocks].index("python")
    assert python("-c", blocks[first][1], cwd=tmp_path) == blocks[first + 1][1]


def test_the_stub_declares_what_the_extension_has(tmp_path):
    """To renew the stub: python -m nanobind.stubgen -m reprise._core -o python/reprise/_core.pyi"""

    def declarations(file):
        return [
            ast.unparse(node)
            for node in ast.parse(file.read_text()).body
            if not isinstance(node, ast.Import | ast.ImportFrom)
        ]

    python("-m", "nanobind.stubgen", "-m", "reprise._core", "-o", tmp_path / "fresh.pyi")
    assert declarations(Path(reprise.__file__).with_name("_core.pyi")) == declarations(tmp_path / "fresh.pyi")


def test_everything_public_has_a_docstring():
    public = [getattr(reprise, name) for name in reprise.__all__]
    classes = [one for one in public if inspect.isclass(one)]
    public += [member for one in classes for name, member in vars(one).items() if name[0] != "_" and callable(member)]
    assert [one for one in public if not one.__doc__ or one.__doc__.startswith(f"{one.__name__}(")] == []


def test_importing_it_loads_no_other_array_library_and_no_driver():
    script = "import sys, reprise; print({'torch', 'cupy', 'pandas'} & set(sys.modules), 'libcuda.' in open('/proc/self/maps').read())"
    assert python("-c", script) == "set() False\n"


def test_a_missing_gpu_is_unavailable():
    with pytest.raises(reprise.Unavailable, match=reprise.why_no_gpu() or "GPU 999"):
        reprise.minkowski(synthetic.blobs((8, 8, 8)), 50, device="gpu:999")
    with pytest.raises(reprise.Unavailable):
        reprise.search(synthetic.series(), synthetic.SAMPLE_S, device="cuda:999")
