import json

import pandas as pd
import pytest

import reprise


def test_every_stored_result_gives_back_its_medians(root):
    files = [file for file in (root / "results").rglob("*.json") if file.name != "schema.json"]
    assert {row["file"] for row in reprise.load(root / "results")} == {str(file) for file in files}
    for file in [*files, root / "tests/reports/h200-of-0.1.0.json"]:
        result = json.loads(file.read_text())
        cases = [case for case in result["cases"] if case["status"] == "passed"]
        table = pd.DataFrame(reprise.load(file))
        assert len(table) == sum(len(case["total_s"]["samples"]) * (1 + len(case["stages"])) for case in cases)
        totals = table[table.stage == "total"]
        assert list(totals.seconds) == [sample for case in cases for sample in case["total_s"]["samples"]]
        assert (set(table.machine), set(table.commit)) == ({result["machine"]["name"]}, {result["build"]["commit"]})
        assert set(table.clock) == {case.get("program", {}).get("clock", "warm") for case in cases}


def test_a_fresh_run_has_its_parameters_machine_and_date(command):
    command("run minkowski --size quick --variant cpu-tuned --samples 2 --launches 2 --label here --out run.json")
    table = pd.DataFrame(reprise.load("run.json"))
    rows = table[(table.variant == "cpu-tuned") & (table.stage == "patterns")]
    assert list(rows["sample"]) == list(range(len(rows))) and set(rows.launch) == {0, 1}
    assert rows[["nx", "border", "machine", "clock", "check"]].drop_duplicates().values.tolist() == [
        [96, "padded", "here", "warm", "full"]
    ]
    assert rows.gpu.isna().all()
    assert abs(pd.Timestamp.now("UTC") - pd.Timestamp(rows.date.iloc[0])) < pd.Timedelta(hours=1)
    cold = pd.DataFrame(reprise.load("run.json", cold=True)).query("clock == 'cold' and variant == 'cpu-tuned'")
    assert list(cold.launch) == [0, 1]


@pytest.fixture
def result(root):
    stored = json.loads((root / "results/h200.json").read_text())
    return stored | {"cases": [next(case for case in stored["cases"] if case["variant"] == "cuda-tuned")]}


def test_a_program_keeps_its_clock_and_its_check(result, tmp_path):
    case = result["cases"][0]
    case["program"] = {"clock": "cold", "check": "truth", "version": "5.1", "digest": "abc"}
    case["parameters"] |= {"threads": "all"}
    result["cases"].append(case | {"status": "unsound"})
    (tmp_path / "one.json").write_text(json.dumps(result))
    rows = reprise.load([tmp_path, str(tmp_path / "one.json")], cold=True)
    assert len(rows) == len(case["total_s"]["samples"]) * (1 + len(case["stages"]))
    columns = ["clock", "check", "program_version", "threads", "parameter_threads", "gpu"]
    expected = ("cold", "truth", "5.1", case["threads"], "all", result["machine"]["gpus"][0]["name"])
    assert {tuple(row[name] for name in columns) for row in rows} == {expected}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"spec": 1}', "is not a result file"),
        ('{"schema": 1, "cas', "is not valid JSON"),
        ('{"schema": 2, "cases": []}', "has schema 2"),
        ('{"schema": 1, "cases": [{"status": "passed"}]}', "is not a whole result"),
    ],
)
def test_what_is_no_result_is_refused(tmp_path, text, message):
    with pytest.raises(reprise.InputError, match="has no result files"):
        reprise.load(tmp_path)
    (tmp_path / "file.json").write_text(text)
    with pytest.raises(reprise.InputError, match="file.json: " + message):
        reprise.load(tmp_path / "file.json")


def test_a_folder_may_hold_manifests_with_comments(root, tmp_path):
    for file in root / "examples/programs/cupy.json", root / "results/peers/h200.json":
        (tmp_path / file.name).write_bytes(file.read_bytes())
    assert {row["variant"] for row in reprise.load(tmp_path)} >= {"cupy", "triton"}


def test_the_csv_of_samples_has_the_same_rows(root, command):
    for file in [root / "results/h200.json", root / "results/peers/epyc.json"]:
        command(f"report {file} --format samples --out samples.csv")
        loaded = pd.DataFrame(reprise.load(file)).assign(file=file.name)
        loaded.to_csv("loaded.csv", index=False)
        tables = [pd.read_csv(name).sort_index(axis="columns") for name in ("samples.csv", "loaded.csv")]
        pd.testing.assert_frame_equal(*tables)
