import numpy as np
import pytest
from PIL import Image

import reprise
import synthetic
from layouts import LAYOUTS

GREY = synthetic.picture()
COLOUR = synthetic.picture(channels=3)
REALS = GREY / np.float32(255)


def with_pixels(picture, place, value):
    changed = picture.copy()
    changed[place] = value
    return changed


PICTURES = {
    "grey": GREY,
    "dull": GREY // 5 + 100,
    "colour": COLOUR,
    "grey-and-alpha": np.dstack([GREY, synthetic.picture(seed=1)]),
    "colour-and-alpha": np.dstack([COLOUR, synthetic.picture(seed=1)]),
    "truth-values": GREY > 128,
    "twelve-bits": GREY.astype(np.uint16) * 16,
    "sixteen-bits": GREY.astype(np.uint16) * 257,
    "signed": GREY.astype(np.int32) * 9 - 1000,
    "reals-to-1": REALS,
    "reals-to-255": GREY.astype(np.float32),
    "reals-either-side-of-0": 2 * REALS - 1,
    "reals-with-a-nan": with_pixels(REALS, (70, 70), np.nan),
    "reals-with-a-bright-patch": with_pixels(REALS, np.s_[:40, :40], 1.5),
    "dull-reals-with-a-mark": with_pixels(REALS / 10 + 0.8, np.s_[:50], 0),
} | {f"reals-spanning-{span}": 0.3 + np.float32(span) * REALS for span in (0.1, 0.26, 0.3, 0.33, 0.36, 0.4, 0.5)}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("stretch", [False, True])
def test_it_gives_what_the_command_gives(command, name, stretch):
    Image.fromarray(PICTURES[name]).save("picture.tif")
    report = command("features picture.tif --out found.npy --json" + " --stretch" * stretch)
    found = reprise.features(PICTURES[name], stretch=stretch)
    np.testing.assert_array_equal(found.table, np.load("found.npy"))
    assert len(found) > 20 or "few keypoints; see stretch" in found.notes[0]
    assert len(found.notes) == len(report["images"][0]["notes"])


def test_a_keypoint_lies_at_its_column_and_row():
    j, i = np.ogrid[:100, :160]
    found = reprise.features(0.2 + 0.6 * np.exp(-((j - 30) ** 2 + (i - 110) ** 2) / 32), shades=(0, 1))
    assert (found.x[0], found.y[0], found.scale[0]) == pytest.approx((110, 30, 3.6), abs=0.4)
    assert found.descriptors.shape == (len(found), 36) and abs(found.angle[0]) <= np.pi


def test_a_blank_picture_has_no_features_and_no_matches():
    found = reprise.features(np.zeros((64, 64), np.uint8))
    assert found.table.shape == (0, 40)
    assert reprise.match(found, GREY).points1.shape == reprise.match(GREY, found).points2.shape == (0, 2)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("picture", [COLOUR, REALS, PICTURES["twelve-bits"]], ids=["colour", "reals", "twelve-bits"])
def test_the_layout_changes_nothing(layout, picture):
    np.testing.assert_array_equal(reprise.features(LAYOUTS[layout](picture)).table, reprise.features(picture).table)


@pytest.mark.parametrize("kind", ["f2", "f8", "i8", "u2"])
def test_given_shades_make_any_type_like_bytes(kind):
    found = reprise.features(GREY.astype(kind) + 300, shades=(300, 555))
    np.testing.assert_array_equal(found.table, reprise.features(GREY).table)


def test_each_picture_of_a_batch_is_judged_alone():
    finder = reprise.FeatureFinder()
    for pictures in [COLOUR, COLOUR[::-1]], [REALS, REALS / 10, 255 * REALS], [GREY]:
        batch = finder.run_batch(np.stack(pictures))
        assert len(batch) == len(pictures)
        for found, picture in zip(batch, pictures):
            np.testing.assert_array_equal(found.table, finder.run(picture).table)


def test_a_finder_never_overwrites_a_part_of_a_result_that_is_kept():
    finder, pictures = reprise.FeatureFinder(), [GREY, GREY[::-1], GREY[:, ::-1]]
    kept = []
    for picture in pictures:
        kept.append(finder.run(picture).descriptors[1:])
        for other in pictures:
            finder.run(other)
    del finder
    for descriptors, picture in zip(kept, pictures):
        np.testing.assert_array_equal(descriptors, reprise.features(picture).descriptors[1:])


def test_matches_are_those_of_the_command(command):
    first, second = COLOUR[:130, :170], COLOUR[11:, 23:]
    Image.fromarray(first).save("first.png")
    Image.fromarray(second).save("second.png")
    pairs = command("match first.png second.png --ratio 0.7 --json")["pairs"]
    found = [reprise.features(first), reprise.features(second)]
    for sides in (first, second), found, [one.table for one in found], [one.descriptors.astype(">f8") for one in found]:
        matches = reprise.match(*sides, ratio=0.7)
        assert list(zip(matches.index1, matches.index2)) == [(pair["index1"], pair["index2"]) for pair in pairs]
        assert matches.distance == pytest.approx([pair["distance"] for pair in pairs], abs=1e-3)
    matches = reprise.match(*found)
    assert np.median(matches.points1 - matches.points2, axis=0) == pytest.approx((23, 11), abs=0.1)


def test_a_matcher_agrees_with_a_search_of_all_pairs():
    matcher = reprise.FeatureMatcher()
    for seed, lengths in enumerate([(300, 200), (300, 200), (50, 40)]):
        first, second = synthetic.descriptor_lists(*lengths, seed)
        distances = np.linalg.norm(first[:, None] - second, axis=2)
        best, next_best = np.sort(distances)[:, :2].T
        matches = matcher.run(first, second)
        np.testing.assert_array_equal(matches.index1, np.flatnonzero(best < 0.8 * next_best))
        np.testing.assert_array_equal(matches.index2, distances.argmin(1)[matches.index1])
        assert matches.ratio == pytest.approx((best / next_best)[matches.index1], rel=1e-5)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: reprise.features(np.moveaxis(COLOUR, 2, 0)), "200 channels .* move them to the end"),
        (lambda: reprise.features(GREY[0]), r"shape \(200,\)"),
        (lambda: reprise.features(GREY[:0]), "no pixels"),
        (lambda: reprise.features(np.ma.masked_less(GREY, 50)), "filled"),
        (lambda: reprise.features(GREY, shades=(1, 1)), "black below white"),
        (lambda: reprise.features(GREY, projection="missing.txt"), "missing.txt"),
        (lambda: reprise.FeatureFinder().run_batch(COLOUR), "one picture in colour"),
        (lambda: reprise.match(np.full((5, 36), np.nan), np.ones((5, 36))), "NaN"),
        (lambda: reprise.match(np.ones((5, 128)), np.ones((5, 128))), "128 columns"),
        (lambda: reprise.features(Image.fromarray(COLOUR).convert("P")), "mode P"),
        (lambda: reprise.match(GREY, GREY, ratio=2), "from 0 to 1"),
        (lambda: reprise.match(np.eye(36), np.eye(36)).points1, "index1"),
    ],
)
def test_what_it_cannot_take_is_refused(call, text):
    with pytest.raises(reprise.InputError, match=text):
        call()


def test_a_batch_of_palette_pictures_is_refused_as_one_is():
    picture = Image.fromarray(synthetic.picture(64, 80)).convert("P")
    with pytest.raises(reprise.InputError, match="mode P"):
        reprise.FeatureFinder().run_batch([picture, picture])


def test_a_match_keeps_the_notes_on_its_pictures():
    (note,) = reprise.match(GREY, GREY // 16).notes
    assert note.startswith("second: ")
    assert "see stretch" in note
