import numpy as np
import pytest
from astropy import units
from astropy.io import fits
from astropy.utils.masked import Masked

import reprise
import synthetic
from layouts import LAYOUTS

NAMES = ["volume", "surface", "mean_curvature", "euler_6", "euler_26", "nan_voxels"]
SPACING = (3.0, 0.5, 1.25)
VOLUME = synthetic.blobs((21, 34, 70))


def figures(result):
    return [getattr(result, name) for name in NAMES]


def test_a_ring_and_a_hollow_box_have_their_euler_numbers():
    volume = np.zeros((9, 9, 9))
    volume[1:8, 1:8, 1:8] = 100
    volume[4, 4, 4] = 0
    assert reprise.minkowski(volume, threshold=90).euler_6 == 2
    volume[:, 4, 4] = 0
    result = reprise.minkowski(volume, threshold=90)
    assert (result.euler_6, result.volume, result.threshold) == (0, 7**3 - 7, 90)


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("", {}),
        ("--spacing 1.25,0.5,3", {"spacing": SPACING}),
        ("--op lt --border interior --spacing 2", {"op": "<", "border": "interior", "spacing": 2}),
    ],
)
@pytest.mark.parametrize("count", [3, 41])
def test_it_gives_what_the_command_gives(command, options, arguments, count):
    volume = VOLUME.copy()
    volume[3, 4, 5:9] = np.nan
    np.save("volume.npy", volume)
    rows = command(f"minkowski volume.npy --threshold 30:{29 + count} --json {options}")
    results = reprise.minkowski(volume, range(30, 30 + count), **arguments)
    assert [figures(result) for result in results] == [[row[name] for name in NAMES] for row in rows]
    assert list(results[0].notes) == rows[0]["notes"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_spacing_follows_the_axes_whatever_the_layout(layout):
    expected = figures(reprise.minkowski(VOLUME, 50, spacing=SPACING))
    assert figures(reprise.minkowski(LAYOUTS[layout](VOLUME), 50, spacing=SPACING)) == expected
    assert figures(reprise.minkowski(VOLUME.T, 50, spacing=SPACING[::-1])) == pytest.approx(expected)
    assert figures(reprise.minkowski(VOLUME.T, 50, spacing=SPACING)) != pytest.approx(expected)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"])
def test_every_type_is_compared_by_its_value(kind, order):
    level = 50 if kind[0] == "u" else -3
    volume = (VOLUME + level - 50).astype(order + kind)
    expected = reprise.minkowski((volume >= level).astype(np.uint8), 1)
    assert figures(reprise.minkowski(volume, level)) == figures(expected)
    assert expected.volume == np.count_nonzero(volume >= level)


@pytest.mark.parametrize("op", ["ge", "gt", "le", "lt", "eq", "ne"])
def test_truth_values_are_zero_and_one_whatever_their_bytes(op):
    ones = (VOLUME > 50).astype(np.uint8)
    levels = [-1, 0, 0.5, 1, 2]
    found = reprise.minkowski((255 * ones).view(bool), levels, op=op)
    assert [figures(one) for one in found] == [figures(one) for one in reprise.minkowski(ones, levels, op=op)]


def test_no_precision_is_lost_against_the_threshold():
    assert reprise.minkowski(np.array([[[2**24, 2**24 + 1]]], np.int32), 2**24 + 1).volume == 1
    assert reprise.minkowski(np.array([[[1, 1 + 1e-12]]]), 1, op=">").volume == 1
    assert reprise.minkowski(np.array([[[0.7]]], np.float32), 0.7).volume == 0
    assert reprise.minkowski(np.array([[[0.7]]], np.float32), np.float32(0.7)).volume == 1
    with pytest.raises(reprise.InputError, match="2\\^53"):
        reprise.minkowski(np.array([[[2**53]]]), 2**53 + 1)


@pytest.mark.parametrize("masked", [np.ma.masked_array, Masked])
def test_masked_voxels_are_background(masked):
    volume = VOLUME.astype(np.uint16)
    result = reprise.minkowski(masked(volume, mask=volume > 70), 50)
    assert figures(result) == figures(reprise.minkowski(np.where(volume > 70, np.nan, volume), 50))
    assert result.nan_voxels == np.count_nonzero(volume > 70)


def test_a_mapped_file_is_taken_in_slabs(tmp_path):
    volume = np.tile(VOLUME, (7, 8, 4))
    volume[::5, 9, 9] = np.nan
    fits.writeto(tmp_path / "cube.fits", volume)
    with fits.open(tmp_path / "cube.fits", memmap=True) as hdus:
        assert figures(reprise.minkowski(hdus[0].data, 50)) == figures(reprise.minkowski(volume, 50))


def test_an_analyser_forgets_its_earlier_calls():
    analyser = reprise.VolumeAnalyser()
    other = synthetic.blobs(VOLUME.shape, seed=1)
    for volume, levels in [
        (VOLUME, [50]),
        (other, [40]),
        (other[:9], [40]),
        (other.astype(np.uint8), [40]),
        (VOLUME, np.arange(10, 50)),
        (VOLUME, np.arange(50, 90)),
    ]:
        assert [one.volume for one in analyser.run(volume, levels)] == [np.sum(volume >= level) for level in levels]


@pytest.mark.parametrize(
    ("volume", "arguments", "error", "text"),
    [
        (VOLUME[0], {}, reprise.InputError, r"shape \(34, 70\), but must be \(z, y, x\)"),
        (np.float32(1), {}, reprise.InputError, r"shape \(\)"),
        (VOLUME[:0], {}, reprise.InputError, "no voxels"),
        (VOLUME, {"threshold": np.nan}, reprise.InputError, "finite"),
        (VOLUME, {"threshold": []}, reprise.InputError, "at least one"),
        (VOLUME, {"op": "gte"}, reprise.InputError, "must be ge or gt"),
        (VOLUME, {"spacing": (1, 2)}, reprise.InputError, "2 sizes"),
        (VOLUME, {"spacing": 0}, reprise.InputError, "from 1e-30"),
        (VOLUME, {"device": "tpu"}, reprise.InputError, "'tpu'"),
        (VOLUME.astype(complex), {}, TypeError, "complex"),
        ("scan.tif", {}, TypeError, "an array must hold"),
        (fits.PrimaryHDU(VOLUME), {}, TypeError, "an HDU's .data"),
    ],
)
def test_what_it_cannot_take_is_refused(volume, arguments, error, text):
    with pytest.raises(error, match=text):
        reprise.minkowski(volume, **{"threshold": 50} | arguments)


@pytest.mark.parametrize("unit", [units.percent, units.km / units.m, units.one])
def test_a_unit_that_is_only_a_factor_is_applied(unit):
    volume = (VOLUME * units.one).to(unit)
    level = np.median(volume)
    expected = np.sum(volume.to_value(units.one) >= float(level))
    assert 0 < expected < VOLUME.size
    assert reprise.minkowski(volume, level).volume == expected
