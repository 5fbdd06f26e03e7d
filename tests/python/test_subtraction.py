import numpy as np
import pytest
from astropy import units
from astropy.io import fits
from astropy.nddata import CCDData, NDData

import reprise
import synthetic
from layouts import LAYOUTS

SCIENCE, TEMPLATE = synthetic.star_pair()
FIGURES = "kernel_sum convolved kernel_order kernel_width science_seeing template_seeing substamps difference_sigma "
FIGURES += "predicted_sigma poor_fit"
OUTPUTS = "--out difference.fits --noise-out noise.fits --mask-out mask.fits --json"
DETECTOR = reprise.Detector(saturation=60000)


@pytest.fixture(scope="module")
def plain():
    return reprise.subtract(SCIENCE, TEMPLATE)


def assert_same_images(result, expected):
    for name in "difference", "noise", "mask":
        np.testing.assert_array_equal(getattr(result, name), getattr(expected, name), name)


def assert_as_command(result, report):
    assert {name: getattr(result, name) for name in FIGURES.split()} == {name: report[name] for name in FIGURES.split()}
    assert [note.split(": ")[-1] for note in result.notes] == [note.split(": ")[-1] for note in report["notes"]]
    for name in "difference", "noise", "mask":
        np.testing.assert_array_equal(getattr(result, name), fits.getdata(f"{name}.fits"), name)


def test_a_new_source_keeps_its_flux_and_the_stars_vanish(plain):
    j, i = np.ogrid[:400, :448]
    source = 20000 / (8 * np.pi) * np.exp(-((j - 200) ** 2 + (i - 120) ** 2) / 8)
    result = reprise.subtract(SCIENCE + source, TEMPLATE)
    assert result.difference[192:209, 112:129].sum() == pytest.approx(20000, rel=0.08)
    usable = plain.mask == 0
    assert np.std(plain.difference[usable] / plain.noise[usable]) == pytest.approx(1, abs=0.05)
    assert (plain.kernel_sum, plain.convolved) == (pytest.approx(1.5, rel=0.01), "template")


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("", {}),
        (
            "--kernel-order 1 --units template --science-gain 1.5",
            {"kernel_order": 1, "units": "template", "science_gain": 1.5},
        ),
    ],
)
def test_hdus_give_what_the_command_gives(command, options, settings):
    command("generate subtraction --size quick --out .")
    report = command(f"subtract science.fits template.fits {OUTPUTS} {options}")
    with fits.open("science.fits") as science, fits.open("template.fits") as template:
        assert_as_command(reprise.subtract(science[0], template[0], **settings), report)


@pytest.mark.parametrize("kind", ["padded-with-cosmic-rays", "saturated-integers", "tiny-fluxes", "with-a-header"])
def test_arrays_give_what_the_command_gives(command, kind):
    science, template, header = SCIENCE.copy(), TEMPLATE, {}
    if kind == "padded-with-cosmic-rays":
        science[:, :30] = 0
        science[50::37, 60::41] += 5000
        science[100, 100] = np.nan
    elif kind == "saturated-integers":
        science, template = (8 * science).clip(0, 65535).astype(np.uint16), template.astype(np.int16)
    elif kind == "tiny-fluxes":
        science, template = (science - 300) * np.float64(1e-19), template * np.float64(1e-19)
    else:
        header = {"GAIN": 1.1, "RDNOISE": 3, "SATURATE": 7000}
    fits.writeto("science.fits", science, fits.Header(header))
    fits.writeto("template.fits", template)
    report = command(f"subtract science.fits template.fits {OUTPUTS}")
    assert_as_command(
        reprise.subtract(fits.getdata("science.fits"), fits.getdata("template.fits"), science_header=header), report
    )


def test_noise_images_and_masks_are_taken_as_the_command_takes_them(command):
    mask = np.zeros(SCIENCE.shape, np.int32)
    mask[90:99, 70:300], mask[300:305, 20:25] = 4, 1 << 20
    planes = {"science": SCIENCE, "template": TEMPLATE, "science_mask": mask, "template_noise": np.sqrt(TEMPLATE)}
    for name, plane in planes.items():
        fits.writeto(f"{name}.fits", plane)
    options = "--science-mask science_mask.fits --template-noise template_noise.fits"
    assert_as_command(reprise.subtract(**planes), command(f"subtract science.fits template.fits {OUTPUTS} {options}"))


def test_an_arrays_own_mask_counts_beside_a_given_one():
    first, second = np.zeros((2, *SCIENCE.shape), bool)
    first[90:99, 70:300], second[200:210, 50:60] = True, True
    expected = reprise.subtract(SCIENCE, TEMPLATE, science_mask=first | second)
    assert np.all(expected.mask[first | second] & 0x8000)
    assert_same_images(reprise.subtract(np.ma.masked_array(SCIENCE, first), TEMPLATE, science_mask=second), expected)
    assert_same_images(reprise.subtract(CCDData(SCIENCE, unit=units.adu, mask=first | second), TEMPLATE), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_changes_nothing(plain, layout):
    assert_same_images(reprise.subtract(LAYOUTS[layout](SCIENCE), LAYOUTS[layout](TEMPLATE)), plain)


def test_a_subtractor_changes_neither_its_inputs_nor_its_earlier_results(plain):
    template = TEMPLATE.copy()
    subtractor = reprise.TemplateSubtractor(template)
    template[:] = 0
    first = subtractor.run(SCIENCE)
    spotted = SCIENCE.copy()
    spotted[50::37, 60::41] = np.nan
    assert_same_images(subtractor.run(spotted), reprise.subtract(spotted, TEMPLATE))
    assert np.isnan(spotted[50, 60])
    with pytest.raises(reprise.InputError):
        subtractor.run(np.random.default_rng(0).normal(300, 17, SCIENCE.shape))
    assert_same_images(subtractor.run(SCIENCE), plain)
    del subtractor
    assert_same_images(first, plain)


def test_a_misleading_result_comes_with_a_warning():
    with pytest.warns(reprise.FitWarning, match="noise image says") as caught:
        result = reprise.subtract(
            SCIENCE, TEMPLATE, science_noise=np.sqrt(SCIENCE) / 9, template_noise=np.sqrt(TEMPLATE) / 9
        )
    assert [str(warning.message) for warning in caught] == list(result.warnings)
    assert caught[0].filename == __file__


def test_the_fixed_model_gives_what_hotpants_gives(command):
    fits.writeto("science.fits", SCIENCE)
    fits.writeto("template.fits", TEMPLATE)
    limits = "-iu 60000 -iuk 60000 -tu 60000 -tuk 60000"
    command(f"hotpants -inim science.fits -tmplim template.fits -outim out.fits -ko 1 {limits}")
    subtractor = reprise.ImageSubtractor(SCIENCE.shape, DETECTOR, DETECTOR, kernel_order=1)
    result = subtractor.run(np.asfortranarray(SCIENCE), fits.getdata("template.fits"))
    subtractor.run(2 * SCIENCE, TEMPLATE)
    np.testing.assert_array_equal(result.difference, fits.getdata("out.fits"))
    assert result.kernel_sum == pytest.approx(1.5, rel=0.01)
    assert result.mask[0, 0] & 0x8000 and np.median(result.noise) > 10
    with pytest.raises(reprise.InputError, match=r"\(448, 400\), but this subtractor is for \(400, 448\)"):
        subtractor.run(SCIENCE.T, TEMPLATE.T)
    with pytest.raises(reprise.InputError, match=r"must be \(row, column\)"):
        subtractor.run(SCIENCE[None], TEMPLATE)


def test_the_fixed_model_reuses_only_the_images_that_were_let_go_of():
    subtractor = reprise.ImageSubtractor(SCIENCE.shape, DETECTOR, DETECTOR, kernel_order=1)
    result = subtractor.run(SCIENCE, TEMPLATE)
    kept, expected, address = result.difference[100:], result.difference[100:].copy(), result.noise.ctypes.data
    del result
    for factor in 2, 3, 4:
        assert subtractor.run(factor * SCIENCE, TEMPLATE).noise.ctypes.data == address
    del subtractor
    np.testing.assert_array_equal(kept, expected)


@pytest.mark.parametrize(
    ("science", "arguments", "text"),
    [
        (SCIENCE.T, {}, r"\(448, 400\), but the template has \(400, 448\)"),
        (SCIENCE[None], {}, r"must be \(row, column\)"),
        (SCIENCE[::-1], {}, "mirrored top to bottom"),
        (SCIENCE, {"science_mask": np.zeros((4, 4))}, "the science image's mask has the shape"),
        (SCIENCE, {"kernel_wdth": 15}, "did you mean 'kernel_width'"),
        (SCIENCE, {"kernel_width": 14}, "'14', but must be odd"),
        (SCIENCE, {"threshold": 1e6}, "A smaller kernel_width and substamp_width"),
        (SCIENCE + np.float64(1e10), {}, "single precision cannot hold"),
    ],
)
def test_what_it_cannot_take_is_refused(science, arguments, text):
    with pytest.raises(reprise.InputError, match=text):
        reprise.subtract(science, TEMPLATE, **arguments)


def test_an_extension_inherits_from_its_primary_header_as_in_the_command(command):
    for name, image in ("science", SCIENCE), ("template", TEMPLATE):
        primary = fits.PrimaryHDU(header=fits.Header({"GAIN": 1.5, "RDNOISE": 5, "SATURATE": 3000}))
        fits.HDUList([primary, fits.ImageHDU(image, name="SCI")]).writeto(f"{name}.fits")
    command(f"subtract science.fits template.fits {OUTPUTS}")
    with fits.open("science.fits") as science, fits.open("template.fits") as template:
        result = reprise.subtract(science["SCI"], template["SCI"])
        with pytest.raises(TypeError, match="whole FITS file"):
            reprise.subtract(science, template)
        with pytest.raises(reprise.InputError, match="has no image"):
            reprise.subtract(science[0], template[0])
    np.testing.assert_array_equal(result.difference, fits.getdata("difference.fits"))


def test_an_hdu_that_was_left_unscaled_is_refused(tmp_path):
    fits.writeto(tmp_path / "science.fits", SCIENCE.astype(np.uint16))
    with fits.open(tmp_path / "science.fits", do_not_scale_image_data=True) as science:
        with pytest.raises(reprise.InputError, match="stored integers"):
            reprise.subtract(science[0], TEMPLATE)


def test_takes_nddata(plain):
    np.testing.assert_array_equal(reprise.subtract(NDData(SCIENCE), NDData(TEMPLATE)).difference, plain.difference)


def test_a_noise_image_is_converted_to_the_unit_of_its_image():
    noise = np.sqrt(SCIENCE)
    expected = reprise.subtract(SCIENCE, TEMPLATE, science_noise=noise)
    for science in (SCIENCE * units.Jy, CCDData(SCIENCE, unit="Jy")):
        result = reprise.subtract(science, TEMPLATE, science_noise=1000 * noise * units.mJy)
        assert result.predicted_sigma == pytest.approx(expected.predicted_sigma, rel=1e-4)
    with pytest.raises(reprise.InputError, match="the noise has the unit 'Jy2'"):
        reprise.subtract(SCIENCE * units.Jy, TEMPLATE, science_noise=SCIENCE * units.Jy**2)


def test_a_truth_value_is_named_as_it_was_given():
    with pytest.raises(reprise.InputError, match="'False', but must be mask or keep"):
        reprise.subtract(SCIENCE, TEMPLATE, cosmic_rays=False)
