"""Arrays on a GPU must give what the same arrays on the host give on that GPU."""

import contextlib
import time

import numpy as np
import pytest

import reprise
import synthetic
from layouts import OnlyDLPack
from synthetic import SAMPLE_S

pytestmark = pytest.mark.skipif(bool(reprise.why_no_gpu()), reason=f"needs a GPU, and {reprise.why_no_gpu()}")

GPU = "gpu"
VARIANT = "cuda-tuned"
BUSY_CYCLES = 100_000_000
VOLUME = synthetic.blobs((45, 34, 70))
SPACING = (3.0, 0.5, 1.25)
SCIENCE, TEMPLATE = synthetic.star_pair()
DETECTOR = reprise.Detector(saturation=60000)
MHZ = synthetic.channel_mhz(24)


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy", reason="needs CuPy")
        code = "__global__ void spin(long long n) { long long t = clock64(); while (clock64() - t < n) {} }"
        self.spin = self.cupy.RawKernel('extern "C" ' + code, "spin")
        self.put = self.cupy.asarray

    def get(self, array):
        assert isinstance(array, self.cupy.ndarray)
        return array.get()

    def stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def copy_late(self, to, source):
        self.spin((1,), (1,), (np.int64(BUSY_CYCLES),))
        to.data.copy_from_device_async(source.data, source.nbytes, self.cupy.cuda.get_current_stream())

    def wait(self):
        self.cupy.cuda.Device().synchronize()


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch", reason="needs PyTorch")

    def put(self, array):
        return self.torch.from_numpy(np.ascontiguousarray(array)).cuda()

    def get(self, array):
        assert array.is_cuda
        return array.cpu().numpy()

    def stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def copy_late(self, to, source):
        self.torch.cuda._sleep(BUSY_CYCLES)
        to.copy_(source)

    def wait(self):
        self.torch.cuda.synchronize()


@pytest.fixture(scope="module", params=[CuPy, Torch])
def library(request):
    return request.param()


def figures(results):
    return [(one.volume, one.surface, one.mean_curvature, one.euler_6, one.euler_26, one.nan_voxels) for one in results]


def found_pulsars(result):
    return np.array([(one.frequency_hz, one.dm, one.harmonics, one.power) for one in result]).reshape(-1, 4)


def assert_same_difference(library, result, expected):
    assert result.variant == VARIANT and result.kernel_sum == pytest.approx(expected.kernel_sum, rel=1e-6)
    np.testing.assert_allclose(library.get(result.difference), expected.difference, atol=0.02)
    np.testing.assert_allclose(library.get(result.noise), expected.noise, rtol=1e-4)
    np.testing.assert_array_equal(library.get(result.mask), expected.mask)


@pytest.mark.parametrize("kind", ["?", "u1", "i1", "u2", "i2", "i4", "i8", "f2", "f4", "f8"])
def test_minkowski_takes_every_type_and_layout(library, kind):
    volume, levels = (VOLUME > 50, [1]) if kind == "?" else (VOLUME.astype(kind), [40, 50.5])
    on_gpu = library.put(volume)
    for cut in lambda v: v, lambda v: v.swapaxes(0, 2), lambda v: v[1:, 1::2, 3:-2], lambda v: v[1:]:
        results = reprise.minkowski(cut(on_gpu), levels, spacing=SPACING)
        assert results[0].variant == VARIANT
        assert figures(results) == figures(reprise.minkowski(cut(volume), levels, spacing=SPACING, device="cpu"))


def test_minkowski_sweeps_and_moves_between_processors(library):
    volume = np.tile(VOLUME, (3, 5, 3))
    volume[::7, 3, 3] = np.nan
    on_gpu = library.put(volume)
    for levels in [50], range(20, 80):
        expected = figures(reprise.minkowski(volume, levels, device="cpu"))
        for array, device in (on_gpu, None), (OnlyDLPack(on_gpu), None), (on_gpu, "cpu"), (volume.astype(">f8"), GPU):
            assert figures(reprise.minkowski(array, levels, device=device)) == expected


def test_minkowski_uploads_pinned_and_ordinary_memory_of_any_size():
    torch, analyser = Torch().torch, reprise.VolumeAnalyser(device=GPU)
    for volume in VOLUME[:3, :4, :5].copy(), VOLUME, np.tile(VOLUME, (4, 5, 3)), VOLUME[::-1].copy():
        expected = figures(reprise.minkowski(volume, [50], device="cpu"))
        for array in volume, torch.from_numpy(volume).pin_memory():
            start = time.perf_counter()
            results = analyser.run(array, [50])
            assert 0 < results[0].engine_s < time.perf_counter() - start
            assert figures(results) == expected


def test_cupy_may_run_backwards():
    backwards = CuPy().put(VOLUME)[::-1, :, ::-1]
    assert figures(reprise.minkowski(backwards, [50])) == figures(reprise.minkowski(VOLUME[::-1, :, ::-1], [50]))


def test_torch_may_need_gradients_or_hold_bfloat16_or_be_on_the_host():
    tensor = Torch().put(VOLUME).requires_grad_().bfloat16()
    expected = figures(reprise.minkowski(tensor.detach().float().cpu().numpy(), [50]))
    for one in tensor, tensor.cpu(), tensor.detach().cpu().pin_memory():
        assert figures(reprise.minkowski(one, [50])) == expected


@pytest.mark.parametrize("kind", ["bytes", "colour", "reals", "doubles", "twelve-bits", "alpha"])
def test_features(library, kind):
    pictures = np.stack([synthetic.picture(channels={"colour": 3, "alpha": 4}.get(kind), seed=k) for k in range(2)])
    scales = {"reals": np.float32(1 / 255), "doubles": np.float64(1), "twelve-bits": np.int16(16)}
    pictures = pictures * scales.get(kind, np.uint8(1))
    finder = reprise.FeatureFinder()
    expected = reprise.FeatureFinder(device=GPU).run_batch(pictures)
    for found, wanted, picture in zip(finder.run_batch(library.put(pictures)), expected, pictures):
        assert found.variant == VARIANT
        np.testing.assert_array_equal(found.table, wanted.table)
        on_cpu = reprise.features(picture, device="cpu")
        matches = reprise.match(found, on_cpu, device="cpu")
        assert np.sum(np.abs(matches.points1 - matches.points2).max(axis=1) < 0.05) > 0.9 * len(on_cpu) > 20
    turned = finder.run(library.put(pictures[0]).swapaxes(0, 1))
    np.testing.assert_array_equal(turned.table, reprise.features(pictures[0].swapaxes(0, 1), device=GPU).table)


def test_match(library):
    matcher = reprise.FeatureMatcher()
    for seed, lengths in enumerate([(3000, 2000), (3000, 2000), (50, 40)]):
        first, second = synthetic.descriptor_lists(*lengths, seed)
        expected = reprise.match(first, second, device="cpu")
        for other in library.put(second), library.put(np.pad(second, [(0, 0), (4, 0)]).astype(np.float64)), second:
            matches = matcher.run(library.put(first), other)
            assert matches.variant == VARIANT
            np.testing.assert_array_equal([matches.index1, matches.index2], [expected.index1, expected.index2])
            np.testing.assert_allclose(matches.distance, expected.distance, rtol=1e-4)
    first[7, 7] = np.nan
    with pytest.raises(reprise.InputError, match="NaN"):
        matcher.run(library.put(first), second)


@pytest.mark.parametrize("kind", ["clean", "interference", "bright", "noise", "floats", "series"])
def test_search(library, kind):
    samples = synthetic.filterbank(**{"bright": {"height": 40, "hz": 9.1}, "noise": {"height": 0}}.get(kind, {}))
    if kind == "interference":
        samples[9000:9020], samples[:, 5] = 250, 7
    samples = {"floats": samples.astype(np.float32), "series": synthetic.series()}.get(kind, samples)
    mhz = MHZ if samples.ndim == 2 else ()
    settings = {"dm": (0, 60), "false_alarms": 1e-3}
    expected = reprise.search(samples, SAMPLE_S, mhz, device=GPU, **settings)
    assert (len(expected) == 0) == (kind == "noise")
    for array in [library.put(samples)] + [library.put(np.ascontiguousarray(samples.T)).T for _ in mhz[:1]]:
        result = reprise.search(array, SAMPLE_S, mhz, **settings)
        assert (result.variant, result.notes) == (VARIANT, expected.notes)
        np.testing.assert_allclose(found_pulsars(result), found_pulsars(expected), rtol=1e-6)


def test_a_constant_filterbank_is_refused(library):
    with pytest.raises(reprise.InputError, match="constant"):
        reprise.search(library.put(np.ones((4096, 24), np.uint8)), SAMPLE_S, MHZ, dm=1)


def test_subtract(library):
    mask = np.zeros(SCIENCE.shape, bool)
    mask[90:99, 70:300] = True
    result = reprise.subtract(library.put(SCIENCE), library.put(TEMPLATE), science_mask=library.put(mask))
    assert_same_difference(library, result, reprise.subtract(SCIENCE, TEMPLATE, science_mask=mask, device=GPU))


def test_the_fixed_model_reads_and_writes_the_gpus_memory(library):
    subtractor = reprise.ImageSubtractor(SCIENCE.shape, DETECTOR, DETECTOR, device=GPU)
    result = subtractor.run(library.put(SCIENCE), library.put(TEMPLATE.astype(np.float64)))
    assert_same_difference(library, result, subtractor.run(SCIENCE, TEMPLATE))
    with pytest.raises(reprise.InputError, match="100.0% of the science image"):
        subtractor.run(library.put(-SCIENCE), library.put(TEMPLATE))


def late_calls():
    """For each class, an input and a call that gives numbers. Each call after the first allocates nothing."""
    analyser, finder, matcher = reprise.VolumeAnalyser(), reprise.FeatureFinder(), reprise.FeatureMatcher()
    searcher, subtractor = reprise.PulsarSearcher(dm=30), reprise.TemplateSubtractor(TEMPLATE)
    fixed = reprise.ImageSubtractor(SCIENCE.shape, DETECTOR, DETECTOR)
    first, second = synthetic.descriptor_lists()
    return [
        (VOLUME, lambda array: figures(analyser.run(array, [50]))),
        (VOLUME.astype(np.int16), lambda array: figures(analyser.run(array, [50]))),
        (VOLUME, lambda array: figures(analyser.run(OnlyDLPack(array), [50]))),
        (synthetic.picture(), lambda array: finder.run(array).table),
        (first, lambda array: matcher.run(array, second).distance),
        (synthetic.filterbank(), lambda array: found_pulsars(searcher.run(array, SAMPLE_S, MHZ))),
        (SCIENCE, lambda array: subtractor.run(array).kernel_sum),
        (np.stack([SCIENCE, TEMPLATE]), lambda array: fixed.run(array[0], array[1]).kernel_sum),
    ]


@pytest.mark.parametrize("has_own_stream", [False, True])
def test_a_call_waits_for_the_work_on_the_current_stream(library, has_own_stream):
    for values, call in late_calls():
        source, late = library.put(values), library.put(np.zeros_like(values))
        expected = call(source)
        library.wait()
        with library.stream() if has_own_stream else contextlib.nullcontext():
            library.copy_late(late, source)
            np.testing.assert_allclose(call(late), expected, rtol=1e-6)


def test_an_object_waits_for_no_other_stream():
    library = Torch()
    cuda = library.torch.cuda
    analyser, volume = reprise.VolumeAnalyser(), library.put(VOLUME.astype(np.int16))
    expected = analyser.run(volume, 50).volume
    cuda._sleep(5 * BUSY_CYCLES)
    with library.stream():
        assert analyser.run(volume, 50).volume == expected
    assert not cuda.default_stream().query()
