import dataclasses
import struct

import numpy as np
import pytest
from astropy import units

import reprise
import synthetic
from layouts import LAYOUTS
from synthetic import PULSAR_DM, PULSAR_HZ, SAMPLE_S

SERIES = synthetic.series()
FILTERBANK = synthetic.filterbank()
MHZ = synthetic.channel_mhz(24)


def write_sigproc(name, samples):
    def word(text):
        return struct.pack("<i", len(text)) + text.encode()

    channels = samples.shape[1] if samples.ndim == 2 else 1
    header = word("HEADER_START")
    for key, value in {
        "data_type": 1 if channels > 1 else 2,
        "nchans": channels,
        "nbits": 8 * samples.itemsize,
    }.items():
        header += word(key) + struct.pack("<i", value)
    for key, value in {"tsamp": SAMPLE_S, "fch1": MHZ[0], "foff": MHZ[1] - MHZ[0]}.items():
        header += word(key) + struct.pack("<d", value)
    with open(name, "wb") as file:
        file.write(header + word("HEADER_END") + samples.tobytes())


def with_interference(samples):
    spoilt = samples.copy()
    spoilt[9000:9020] = 250
    spoilt[:, 5] = 100 + 100 * (np.arange(len(samples)) % 300 < 150)
    return spoilt


CASES = {
    "series": (SERIES, "", {}),
    "series-with-gaps": (np.where(np.arange(len(SERIES)) % 999 == 0, np.float32("nan"), SERIES)[:-77], "", {}),
    "accelerated": (SERIES, "--zmax 10 --harmonics 8 --sigma 5", {"zmax": 10, "harmonics": 8, "sigma": 5}),
    "ignoring": (SERIES, "--ignore 50,74.6:0.5 --unsifted", {"ignore": [50, (74.6, 0.5)], "sifting": False}),
    "bytes": (with_interference(FILTERBANK), "", {}),
    "bright-and-slow": (synthetic.filterbank(height=40, hz=9.1), "--dm 20:40", {"dm": (20, 40)}),
    "words": (FILTERBANK.astype(np.uint16) * 99, "--dm 0:60:5", {"dm": (0, 60, 5)}),
    "floats": (with_interference(FILTERBANK).astype(np.float32), "--dm 30", {"dm": 30}),
    "masking": (
        FILTERBANK,
        "--dm 0:50 --mask-channels 0:2,17 --no-cleaning",
        {"dm": "0:50", "mask_channels": np.isin(np.arange(24), [0, 1, 2, 17]), "cleaning": False},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_gives_what_the_command_gives(command, case):
    samples, options, arguments = CASES[case]
    write_sigproc("beam.fil", samples)
    report = command(f"search beam.fil --json {options}")
    result = reprise.search(samples, SAMPLE_S, MHZ if samples.ndim == 2 else (), **arguments)
    assert report["candidates"]
    assert [dataclasses.asdict(candidate) for candidate in result] == report["candidates"]
    for name in "masked_share masked_channels samples duration_s sigma_threshold cells_over_threshold".split():
        assert getattr(result, name) == report[name], name
    assert (list(result.notes), len(result.trial_dms)) == (report["notes"], report["trial_dms"])


@pytest.fixture(scope="module")
def plain():
    return reprise.search(FILTERBANK, SAMPLE_S, MHZ, dm=(0, 60))


def test_it_finds_the_pulsar(plain):
    assert (plain[0].frequency_hz, plain[0].dm) == (
        pytest.approx(PULSAR_HZ, abs=0.05),
        pytest.approx(PULSAR_DM, abs=1.5),
    )
    best = reprise.search(SERIES, SAMPLE_S, series_dm=12.5).candidates[0]
    assert (best.period_s, best.dm) == (pytest.approx(1 / PULSAR_HZ, rel=1e-3), 12.5)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", ["u1", "f4"])
def test_the_layout_changes_nothing(layout, kind):
    samples = FILTERBANK.astype(kind)
    expected = reprise.search(samples, SAMPLE_S, MHZ, dm=30).candidates
    assert expected and reprise.search(LAYOUTS[layout](samples), SAMPLE_S, MHZ, dm=30).candidates == expected


def test_signed_bytes_keep_their_order(plain):
    assert (
        reprise.search((FILTERBANK - 128.0).astype(np.int8), SAMPLE_S, MHZ, dm=(0, 60)).candidates == plain.candidates
    )


def test_masked_samples_are_left_out():
    spoilt = np.where(np.arange(len(SERIES)) % 100 == 0, 30, SERIES)
    result = reprise.search(np.ma.masked_equal(spoilt, 30), SAMPLE_S, cleaning=False)
    assert [round(candidate.frequency_hz, 1) for candidate in result] == [PULSAR_HZ]
    assert "656 samples are missing" in result.notes[0]


def test_a_searcher_changes_neither_its_input_nor_its_later_results(plain):
    searcher = reprise.PulsarSearcher(dm=(0, 60))
    spoilt = with_interference(FILTERBANK)
    assert searcher.run(spoilt, SAMPLE_S, MHZ).masked_share > 0
    np.testing.assert_array_equal(spoilt, with_interference(FILTERBANK))
    assert searcher.run(FILTERBANK, SAMPLE_S, MHZ).candidates == plain.candidates


@pytest.mark.parametrize(
    ("samples", "arguments", "text"),
    [
        (FILTERBANK, {}, "0 frequencies, but each channel needs one"),
        (FILTERBANK.T, {"channel_mhz": MHZ}, "time must be the first axis"),
        (FILTERBANK, {"channel_mhz": MHZ * 1e6}, "channel_mhz must give"),
        (FILTERBANK, {"channel_mhz": MHZ, "mask_channels": [24]}, "numbered 0 to 23"),
        (FILTERBANK, {"channel_mhz": MHZ, "dm": -1}, "^dm is '-1.0'"),
        (FILTERBANK, {"channel_mhz": MHZ, "dm": np.array([10, 20, 30])}, "cannot list the trials"),
        (FILTERBANK, {"channel_mhz": MHZ, "mask_channels": [True, False]}, "2 truth values, for 24 channels"),
        (SERIES[:100], {}, "has 100 samples"),
        (np.ones(4096), {}, "constant"),
        (SERIES + np.float64(1e8), {}, "subtract their mean"),
        (SERIES, {"sigma": 5, "false_alarms": 1}, "not both"),
        (SERIES, {"z_max": 5}, "did you mean 'zmax'"),
    ],
)
def test_what_it_cannot_take_is_refused(samples, arguments, text):
    with pytest.raises(reprise.InputError, match=text):
        reprise.search(samples, SAMPLE_S, **arguments)


def test_a_unit_is_never_dropped():
    with pytest.raises(TypeError):
        reprise.search(SERIES, 64 * units.us)
    with pytest.raises(TypeError):
        reprise.search(FILTERBANK, SAMPLE_S, MHZ / 1000 * units.GHz)


def test_the_word_no_turns_a_switch_off_and_an_ambiguous_tuple_is_refused():
    series = np.random.default_rng(0).normal(size=1 << 14)
    series[5000:5040] += 100
    notes = [reprise.search(series, 1e-3, cleaning=value).notes for value in ("no", False, True)]
    assert notes[0] == notes[1] != notes[2]
    with pytest.raises(reprise.InputError, match="must be True or False"):
        reprise.PulsarSearcher(sifting="off")
    with pytest.raises(reprise.InputError, match="one line or several"):
        reprise.PulsarSearcher(ignore=(50, 1))


def test_pulses_whose_tails_are_too_small_for_single_precision_are_found():
    phase = np.arange(2**15) * 1e-3 * 7.3 % 1 - 0.5
    (found,) = reprise.search(np.exp(-((phase / 0.015) ** 2) / 2), 1e-3, sigma=6).candidates
    assert found.frequency_hz == pytest.approx(7.3, abs=0.001)
