"""Outside programs as variants: `--program`, the resident protocol, the decorator and the shipped manifests."""

import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import numpy as np
import pytest

import reprise

HONEST = "np.save(out, first - second)"


class Bench:
    """Runs the program in a folder of the test's own, with its scratch files in another."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        (folder / "mine").mkdir()
        path = os.pathsep.join([str(Path(sys.executable).parent), str(program.parent), os.environ["PATH"]])
        self.environment = {**os.environ, "TMPDIR": str(self.scratch), "PATH": path}

    def manifest(self, source="", **keys):
        (self.folder / "mine/mine.py").write_text(source)
        usual = {
            "name": "mine",
            "workload": "image-difference",
            "needs": "one-thread",
            "command": ["python3", "mine.py", "{first}", "{second}", "{difference}"],
        }
        kept = {key: value for key, value in (usual | keys).items() if value is not None}
        (self.folder / "mine/mine.json").write_text(json.dumps(kept))

    def whole(self, body, **keys):
        start = "import os, subprocess, sys, time\nimport numpy as np\n"
        start += "first, second, out = np.load(sys.argv[1]), np.load(sys.argv[2]), sys.argv[3]\n"
        self.manifest(start + textwrap.dedent(body), **keys)

    def resident(self, body, **keys):
        """`body` does one job, and may change `reply`."""
        source = f"""
import json, os, sys, threading, time
import numpy as np
memory = {{}}
print("a library's banner")
print('{{"ready": true}}', flush=True)
for line in sys.stdin:
    job = json.loads(line)
    first, second = (np.load(job["inputs"][name]) for name in ("first", "second"))
    out = job["outputs"]["difference"]
    reply = {{"done": True}}
{textwrap.indent(textwrap.dedent(body), "    ")}
    print(json.dumps(reply), flush=True)
"""
        self.manifest(source, resident=True, command=["python3", "mine.py"], **keys)

    def decorated(self, source, **keys):
        start = "import numpy as np\nimport reprise\n"
        self.manifest(start + textwrap.dedent(source), resident=True, command=["python3", "mine.py"], **keys)

    def start(self, line):
        return subprocess.Popen(
            [self.program, *line.split()],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def call(self, line):
        process = self.start(line)
        self.out, self.err = process.communicate()
        return process.returncode

    def case(self, more="", manifest="mine/mine.json"):
        self.status = self.call(f"run --program {manifest} --variant serial --samples 2 --overwrite {more}")
        assert (self.folder / "result.json").exists(), self.err
        return json.loads((self.folder / "result.json").read_text())["cases"][-1]


@pytest.fixture
def bench(tmp_path):
    if "REPRISE_PROGRAM" not in os.environ:
        pytest.skip("needs the program, and REPRISE_PROGRAM does not name it")
    return Bench(Path(os.environ["REPRISE_PROGRAM"]).resolve(), tmp_path)


def comes_true(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_alive(pid_file):
    try:
        return Path(f"/proc/{int(pid_file.read_text())}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_whole_process_is_verified_and_timed_on_the_cold_clock_alone(bench):
    bench.whole(HONEST, version=["python3", "-c", "print('usage'); print('mine 1.2'); exit(1)"])
    case = bench.case("--launches 2")
    assert (bench.status, case["status"]) == (0, "passed"), case["reason"]
    assert {key: case["program"][key] for key in ("manifest", "clock", "check", "version")} == {
        "manifest": "mine.json",
        "clock": "cold",
        "check": "full",
        "version": "mine 1.2",
    }
    assert case["launches"] == [0, 0, 1, 1]
    assert case["cold_s"]["samples"] == case["total_s"]["samples"]
    assert "cold_over_serial" in case["speedup"] and "over_serial" not in case["speedup"]
    assert str(bench.folder) not in json.dumps(case)
    assert not list(bench.scratch.iterdir())
    assert {row["clock"] for row in reprise.load(bench.folder / "result.json") if row["variant"] == "mine"} == {"cold"}


@pytest.mark.parametrize("form", ["np.asfortranarray(d)", "d.astype('>f8')", "d[None]"])
def test_an_output_may_have_any_order_and_type(bench, form):
    bench.whole(f"d = first - second; np.save(out, {form})")
    assert bench.case()["status"] == "passed"


@pytest.mark.parametrize(
    "body, status, reason",
    [
        ("np.save(out, second - first)", "wrong", "pixel"),
        ("np.save(out, (first - second).T)", "wrong", "has the shape (200, 160), and not (160, 200)"),
        ("pass", "wrong", "its output 'difference' is missing"),
        ("os.mkfifo(out)", "wrong", "its output 'difference' is missing"),
        ("open(out, 'w').write('12345678901234567890')", "wrong", "is not a .npy file"),
        ("1 / 0", "crashed", "exited with status 1: ZeroDivisionError"),
        ("os.abort()", "crashed", "ended by signal 6"),
        ("print('no card'); sys.exit(77)", "skipped", "no card"),
        (HONEST + "; np.save(sys.argv[1], second)", "unsound", "it changes its input"),
        (
            """
            if not os.path.exists("kept.npy"):
                np.save("kept.npy", first - second)
            np.save(out, np.load("kept.npy"))
            """,
            "wrong",
            "given another input, of seed",
        ),
    ],
)
def test_each_fault_of_a_whole_process_gets_its_status(bench, body, status, reason):
    bench.whole(body)
    case = bench.case()
    assert (case["status"], bench.status) == (status, 0 if status == "skipped" else 1)
    assert reason in case["reason"]
    assert "total_s" not in case


def test_a_cache_on_disk_is_unsound_even_when_an_earlier_run_has_filled_it(bench):
    bench.whole(
        f"""
        import hashlib
        mark = hashlib.sha1(first).hexdigest()
        if not os.path.exists(mark):
            time.sleep(0.5)
            open(mark, "w")
        {HONEST}
        """
    )
    for _ in range(2):
        case = bench.case()
        assert case["status"] == "unsound" and "on an input that it has not seen" in case["reason"]


@pytest.mark.parametrize("problem", ["--set field=ball", "--input volume=ball.npy --set threshold=0.5"])
def test_an_input_that_no_seed_changes_is_followed_by_a_new_one_in_every_run(bench, problem):
    np.save(bench.folder / "ball.npy", np.random.default_rng(0).random((96, 96, 96)))
    bench.decorated(
        """
        import hashlib
        @reprise.variant
        def count(volume, threshold, pattern_weights):
            print(hashlib.sha1(volume).hexdigest(), file=open("seen", "a"))
            inside = np.pad(volume.astype(float) >= threshold, 1).astype(np.uint8)
            patterns = sum(inside[k // 4 :, k // 2 % 2 :, k % 2 :][:97, :97, :97] << k for k in range(8))
            names = "object_volume", "surface", "mean_curvature", "euler_6", "euler_26"
            return dict(zip(names, np.bincount(patterns.ravel(), minlength=256) @ pattern_weights))
        count.serve()
        """,
        workload="minkowski",
    )
    seen = []
    for _ in range(2):
        case = bench.case(problem)
        assert (case["status"], case["program"]["check"]) == ("passed", "full"), case["reason"]
        seen.append(set((bench.folder / "mine/seen").read_text().split()))
    assert seen[1] > seen[0]


@pytest.mark.parametrize("model", ["diffusion", "gray-scott"])
@pytest.mark.parametrize("precision, status", [("float64", "passed"), ("float32", "wrong")])
def test_a_simulation_written_from_its_description_may_add_in_any_order(bench, model, precision, status):
    bench.decorated(
        f"""
        def laplacian(a):
            wide = np.pad(a, 1, "edge")
            return sum(np.roll(wide, shift, axis) for axis in (0, 1, 2) for shift in (1, -1))[1:-1, 1:-1, 1:-1] - 6 * a
        @reprise.variant
        def simulate(initial, steps, model):
            v, u = initial.astype("{precision}")[[0, -1]]
            for _ in range(steps):
                if model == "diffusion":
                    v = v + laplacian(v) / 12
                else:
                    eaten = u * v * v
                    v, u = v + 0.06 * laplacian(v) + eaten - 0.1 * v, u + 0.12 * laplacian(u) - eaten + 0.04 * (1 - u)
            return np.stack([v, u][: len(initial)])
        simulate.serve()
        """,
        workload="diffusion",
    )
    case = bench.case(f"--set model={model} --set interval=never")
    assert case["status"] == status, case["reason"]


@pytest.mark.parametrize("output", ["candidates", "best"])
@pytest.mark.parametrize("factor, status", [(1, "passed"), (1.0001, "wrong")])
def test_harmonic_sums_may_be_made_in_double_precision(bench, output, factor, status):
    bench.decorated(
        f"""
        @reprise.variant
        def sums(powers, thresholds):
            powers, cells = {factor} * powers[:, 0].astype(float), np.arange(powers.shape[2])
            rows, every, snrs = [], [], []
            for count, first, end, threshold, mean, scale in thresholds:
                total = sum(powers[:, (cells * i / count + 0.5).astype(int)] for i in range(1, int(count) + 1))
                tested = (cells >= first) & (cells < end)
                rows += [(s, 0, c, count, total[s, c]) for s, c in zip(*np.nonzero(tested & (total > threshold)))]
                every.append(total)
                snrs.append(np.where(tested | (count == 1), (total - mean) * scale, -np.inf))
            best = np.argmax(snrs, 0)
            return dict(candidates=rows, sums=np.choose(best, every), summed_harmonics=thresholds[best, 0])
        sums.serve()
        """,
        workload="harmonic-sum",
    )
    case = bench.case(f"--set series=2 --set output={output}")
    assert case["status"] == status, case["reason"]


def test_generate_with_an_answer_writes_the_inputs_as_a_program_gets_them(bench):
    assert bench.call("generate pca-sift --answer --out g") == bench.call("generate pca-sift --answer --out g") == 0
    assert np.load(bench.folder / "g/images/0003.npy").dtype == np.float32
    assert bench.call("generate diffusion --set model=gray-scott --answer --out d") == 0
    assert {np.load(bench.folder / f"d/{name}.npy").shape for name in ("initial", "state")} == {(2, 48, 48, 48)}


def test_no_file_holds_the_answer_while_a_program_runs(bench):
    bench.whole(
        f"""
        {HONEST}
        files = [os.path.join(folder, name) for folder, _, names in os.walk(os.environ["TMPDIR"]) for name in names]
        answer = (first - second).tobytes()
        assert len(files) >= 3
        assert [file for file in files if answer in open(file, "rb").read()] == [out]
        """
    )
    case = bench.case("--launches 2")
    assert case["status"] == "passed", case["reason"]


DETACHING = """
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
open("pid.new", "w").write(str(child.pid))
os.rename("pid.new", "pid")
"""


def test_a_hang_times_out_and_its_detached_children_are_ended(bench):
    bench.whole(DETACHING + "time.sleep(600)")
    case = bench.case("--timeout 3")
    assert (case["status"], case["reason"]) == ("timed-out", "still running after 3 s")
    assert not is_alive(bench.folder / "mine/pid")


def test_a_slow_program_is_not_said_to_hang(bench):
    bench.resident("time.sleep(2)\n" + HONEST)
    case = bench.case("--timeout 5")
    assert case["status"] == "timed-out"
    assert "--timeout was used up in run" in case["reason"]


def test_a_program_that_passes_leaves_no_children(bench):
    bench.whole(DETACHING + HONEST)
    assert bench.case()["status"] == "passed"
    assert not is_alive(bench.folder / "mine/pid")


@pytest.mark.parametrize("command", ["run --variant mine", "profile"])
def test_stopping_the_harness_ends_the_children(bench, command):
    bench.whole(DETACHING + "time.sleep(600)")
    # Nothing can act on SIGKILL, but `run` measures in a child process, which outlives it.
    for stop in [signal.SIGTERM, signal.SIGKILL][: 2 if command != "profile" else 1]:
        pid_file = bench.folder / "mine/pid"
        pid_file.unlink(missing_ok=True)
        process = bench.start(f"{command} --program mine/mine.json")
        assert comes_true(pid_file.exists)
        process.send_signal(stop)
        process.communicate()
        assert comes_true(lambda file=pid_file: not is_alive(file))


def test_a_resident_program_is_on_the_warm_clock_with_its_own_stages_and_parameters(bench):
    bench.resident(
        f"""
        assert job["parameters"]["block"] in (8, 16) and job["parameters"]["width"] == 200
        start = time.perf_counter()
        {HONEST}
        reply["stages"] = {{"subtract": time.perf_counter() - start}}
        """,
        parameters={"block": 4},
    )
    case = bench.case("--set block=8,16")
    assert case["status"] == "passed", case["reason"]
    assert (case["program"]["clock"], list(case["stages"]), case["parameters"]["block"]) == ("warm", ["subtract"], 16)
    assert case["cold_s"]["median"] > case["setup_s"] > 0
    assert "over_serial" in case["speedup"] and "Best verified setting: mine" in bench.out


@pytest.mark.parametrize(
    "body, status, reason",
    [
        ("reply = {'error': 'out of \\x1b luck'}", "crashed", "out of   luck"),
        ("reply = {'skip': 'too wide'}", "skipped", "too wide"),
        ("reply = {'dnoe': True}", "crashed", 'where {"done": true} was due'),
        ("reply = {'done': False}", "crashed", 'where {"done": true} was due'),
        (HONEST + "; reply.update(error=None, skip='', stages=None); print('working... ', end='')", "passed", ""),
        ("sys.exit(3)", "crashed", "exited with status 3 in a job"),
        ("time.sleep(600)", "timed-out", 'with no line {"done": true}'),
        (HONEST + "; reply['stages'] = {'subtract': 50}", "unsound", "its stages add up to"),
        (HONEST + "; reply['stages'] = {'subtract': 1e-6}; time.sleep(0.03)", "unsound", "outside every stage"),
        (HONEST + "; reply['stages'] = {'subtarct': 1e-6}", "unsound", "did you mean 'subtract'"),
        (HONEST + "; reply['stages'] = {'=1+1': 0}", "crashed", "needs a name"),
        ("threading.Timer(0.1, np.save, (out, first - second)).start()", "unsound", "after the clock had stopped"),
        ("np.save(out, memory.setdefault(0, first - second))", "wrong", "given another input"),
        (
            f"""
            if first.tobytes() not in memory:
                memory[first.tobytes()] = time.sleep(0.1)
            {HONEST}
            """,
            "unsound",
            "on an input that it has not seen",
        ),
    ],
)
def test_each_fault_of_a_resident_program_gets_its_status(bench, body, status, reason):
    bench.resident(body)
    case = bench.case("--timeout 3" if status == "timed-out" else "")
    assert case["status"] == status and reason in case["reason"], case["reason"]


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"comand": []}, "did you mean 'command'"),
        ({"needs": None}, 'the key "needs" is missing'),
        ({"needs": "cpu"}, "it must be one of one-thread, threads, gpu"),
        ({"name": "Serial"}, "has a variant named 'serial' already"),
        ({"workload": "launch-overhead"}, "takes no programs"),
        ({"command": "python3 mine.py"}, "no shell will split it"),
        ({"command": ["python3", "{frist}", "{difference}"]}, "did you mean 'first'"),
        ({"command": ["python3", "{first}"]}, "names no output"),
        ({"command": ["no-such-program", "{difference}"]}, "is not installed"),
        ({"command": ["./mine.py", "{difference}"]}, "may not be executed"),
        ({"resident": True}, "with each job"),
        ({"algorithm": "other"}, "has one right answer"),
        ({"workload": "pulsar-search", "command": ["echo", "{frequency}", "{candidates}"]}, "a part of the answer"),
        ({"parameters": {"width": 3}}, "has that name already"),
    ],
)
def test_a_faulty_manifest_is_refused_with_its_cause(bench, keys, message):
    bench.manifest(**keys)
    assert bench.call("run --program mine/mine.json") == 2
    assert message in bench.err and "mine.json" in bench.err


def test_words_never_meet_a_shell(bench):
    word = "$(touch hit); *"
    bench.whole(
        f"assert sys.argv[4] == {word!r}; {HONEST}",
        command=["python3", "mine.py", "{first}", "{second}", "{difference}", word],
    )
    assert bench.case()["status"] == "passed"


def test_only_the_users_option_runs_a_manifest(bench):
    bench.whole("open('ran', 'w'); " + HONEST)
    bench.case()
    (bench.folder / "mine/ran").unlink()
    shutil.copy(bench.folder / "result.json", bench.folder / "mine")
    # A developer's build has uncommitted changes, and `accept` would refuse its result unread.
    result = json.loads((bench.folder / "result.json").read_text())
    result["build"]["dirty"] = False
    (bench.folder / "mine/offer.json").write_text(json.dumps(result))
    assert bench.call("report mine/result.json --out report.html") == 0
    assert bench.call("accept spec.json mine/offer.json --write") == 0
    assert bench.call("accept spec.json mine/offer.json") == 0
    assert bench.call("run image-difference --variant serial --resume --out mine/result.json") == 0
    assert not (bench.folder / "mine/ran").exists()


def test_a_run_is_not_resumed_with_a_program_that_has_changed(bench):
    bench.whole(HONEST)
    bench.case()
    bench.whole(HONEST + " # edited")
    assert bench.call("run --program mine/mine.json --variant serial --resume") == 2
    assert "another version of the program mine" in bench.err


def test_the_digest_covers_subfolders_but_not_caches(bench):
    kernels = bench.folder / "mine/package/kernels"
    (kernels / "__pycache__").mkdir(parents=True)
    (kernels / "kernel.py").write_text("first")
    bench.whole(HONEST, files=["package"])
    bench.case()
    resume = "run --program mine/mine.json --variant serial --samples 2 --resume"
    (kernels / "__pycache__/kernel.pyc").write_text("compiled")
    assert bench.call(resume) == 0, bench.err
    (kernels / "kernel.py").write_text("second")
    assert bench.call(resume) == 2
    assert "another version of the program mine" in bench.err


def test_a_profile_verifies_the_program(bench):
    bench.resident(HONEST)
    assert bench.call("profile --program mine/mine.json --runs 2 --trace trace.json") == 0, bench.err
    events = json.loads((bench.folder / "trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == "image-difference:mine" for event in events) == 2
    bench.resident("np.save(out, first)")
    assert bench.call("profile image-difference --program mine/mine.json") == 1


def test_the_papers_table_gains_a_row_only_when_hotpants_is_given(bench, root):
    # `reprise hotpants` takes HOTPANTS's flags, and so can stand in for it.
    (bench.folder / "mine/hotpants").symlink_to(bench.program)
    bench.environment["PATH"] = f"{bench.folder / 'mine'}{os.pathsep}{bench.environment['PATH']}"
    shutil.copy(root / "examples/programs/hotpants.json", bench.folder / "mine")
    (bench.folder / "mine/hotpants.json").write_text(
        (bench.folder / "mine/hotpants.json").read_text().replace('"version": ["hotpants"],', "")
    )
    line = "reproduce subtraction-table-3 --quick --samples 1 --threads 1"
    assert bench.call(line + " --out without") == 0, bench.err
    assert bench.call(line + " --out with --program mine/hotpants.json") == 0, bench.err
    assert "| HOTPANTS itself" not in (bench.folder / "without/tables.md").read_text()
    assert "HOTPANTS itself (whole process, looser check)" in (bench.folder / "with/tables.md").read_text()
    assert bench.call("report with/result.json --format markdown") == 0
    assert "HOTPANTS itself (whole process, looser check)" in bench.out


def test_generate_gives_all_that_the_convolutions_answer_follows_from(bench):
    assert bench.call("generate convolution --set width=70 --set height=50 --answer --out g") == 0, bench.err
    names = ("image", "kernel_basis", "kernel_weights", "convolved")
    image, basis, weights, answer = (np.load(bench.folder / f"g/{name}.npy") for name in names)
    squares = np.lib.stride_tricks.sliding_window_view(image.astype(float), (21, 21))
    kernels = np.tensordot(weights, basis, 1).repeat(21, 0).repeat(21, 1)[:30, :50]
    np.testing.assert_allclose(answer, np.pad((squares * kernels).sum((2, 3)), 10), rtol=2e-7)


def test_the_decorator_passes_arguments_by_name_and_times_stages(bench):
    bench.decorated(
        """
        @reprise.variant
        def gradient(image, width, unused=0):
            print("{a line that is no reply")
            assert image.shape[1] == width
            with reprise.stage("differentiate"):
                dx, dy = image[1:-1, 2:] - image[1:-1, :-2], image[2:, 1:-1] - image[:-2, 1:-1]
                return {"dx": np.pad(dx, 1), "dy": np.pad(dy, 1)}
        gradient.serve()
        """,
        workload="image-gradient",
    )
    case = bench.case()
    assert case["status"] == "passed", case["reason"]
    assert list(case["stages"]) == ["read", "differentiate", "write"]


@pytest.mark.parametrize(
    "function, status, reason",
    [
        ("def f(frist): pass", "crashed", "'frist' is none of these: first, second"),
        ("def f(first): pass", "crashed", "must return the output 'difference'"),
        ("def f(): raise reprise.Unavailable('no card')", "skipped", "no card"),
        ("def f(first, second, difference): np.save(difference, first - second)", "passed", ""),
    ],
)
def test_the_decorator_reports_what_became_of_a_job(bench, function, status, reason):
    bench.decorated(f"@reprise.variant\n{function}\nf.serve()")
    case = bench.case()
    assert case["status"] == status and reason in case["reason"], case["reason"]


def test_the_decorator_reads_and_writes_fits_and_the_modules_subtraction_meets_the_truth(bench):
    pytest.importorskip("astropy")
    bench.decorated(
        """
        @reprise.variant
        def subtract(science, template):
            return reprise.subtract(science, template).difference
        subtract.serve()
        """,
        workload="subtraction",
        outputs=["difference"],
    )
    case = bench.case()
    assert (case["status"], case["program"]["check"]) == ("passed", "truth"), case["reason"]
    assert "mine (looser check)" in bench.out


@pytest.mark.parametrize("missed, status", [("{1}", "passed"), ("{1, 3, 4}", "wrong")])
def test_a_miss_of_the_truth_on_a_random_input_is_put_to_the_best_of_five(bench, missed, status):
    pytest.importorskip("astropy")
    bench.decorated(
        f"""
        inputs = {{}}
        @reprise.variant
        def subtract(science, template):
            number = inputs.setdefault(science.tobytes(), len(inputs))
            difference = reprise.subtract(science, template).difference
            return difference + 100 * (number in {missed})
        subtract.serve()
        """,
        workload="subtraction",
        outputs=["difference"],
    )
    case = bench.case()
    assert case["status"] == status, case["reason"]
    assert "given another input" in case["reason"] + " ".join(case["notes"])
    assert all(check["value"] <= check["limit"] for check in case["checks"]) == (status == "passed")


def test_the_manuals_first_example_runs_as_printed(bench, root):
    page = (root / "docs/programs.md").read_text()
    blocks = [block.partition("\n")[2] for block in page.split("```")[1::2]]
    (bench.folder / "mine.py").write_text(blocks[0])
    (bench.folder / "mine.json").write_text(blocks[1])
    assert bench.call(blocks[2].strip().removeprefix("reprise ")) == 0, bench.err
    assert "mine (whole process): passed" in bench.err
    (bench.folder / "resident.py").write_text(next(block for block in blocks if "@reprise.variant" in block))
    (bench.folder / "resident.json").write_text(next(block for block in blocks if "resident.py" in block))
    assert bench.case(manifest="resident.json")["status"] == "passed"


@pytest.mark.parametrize(
    "name, needs, settings, check",
    [
        ("scikit-image", "skimage", "", "partial"),
        ("opencv", "cv2", "", "truth"),
        ("cupy", "cupy", "--set block=8,32", "full"),
        ("triton", "triton", "", "full"),
        ("hotpants", "hotpants", "", "truth"),
        ("presto", "accelsearch", "--set channels=1", "truth"),
        ("reprise-subtract", "numpy", "", "truth"),
        ("reprise-search", "numpy", "", "truth"),
    ],
)
def test_the_shipped_manifests_pass(bench, root, name, needs, settings, check):
    if name not in ("hotpants", "presto"):
        pytest.importorskip(needs, reason=f"needs the Python package {needs}")
    elif not shutil.which(needs):
        pytest.skip(f"needs {needs} on the PATH")
    if name in ("cupy", "triton") and reprise.why_no_gpu():
        pytest.skip("needs a GPU, and " + reprise.why_no_gpu())
    case = bench.case(settings, manifest=root / f"examples/programs/{name}.json")
    assert (case["status"], case["program"]["check"]) == ("passed", check), case["reason"]
    assert bench.status == 0


def test_the_presto_example_reads_each_form_of_its_figures(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples/programs")
    from presto_search import number

    assert [number(text) for text in ("37.30(2)", "0.0(1.0)", "-2(1)x10^-3", "12.5")] == [37.3, 0, -0.002, 12.5]
