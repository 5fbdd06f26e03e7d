"""Measures what a call from Python adds to its engine's time, at the workloads' `large` sizes. It is not a test.

    python tests/python/overhead.py [cpu | gpu] [REPEATS]

The engine's time is the result's `engine_s`, so both times come from the same call. Each figure is a median. For `gpu`
it needs CuPy, and the arrays are first on the GPU, then on the host, and for two calls also in pinned memory.
"""

import statistics
import sys
import time

import numpy as np

import reprise
import synthetic


def large_filterbank():
    """2^22 spectra of 256 channels. They are drawn from a shorter stretch of noise, in an order that does not repeat."""
    samples, block = 1 << 22, 1 << 10
    noise = synthetic.filterbank(1 << 16, 256, height=0)
    starts = np.random.default_rng(0).integers(0, noise.size, samples // block)
    spectra = np.empty((samples, 256), np.uint8)
    flat = np.concatenate([noise.ravel(), noise.ravel()[: block * 256]])
    for k, start in enumerate(starts):
        spectra[k * block : (k + 1) * block] = flat[start : start + block * 256].reshape(block, 256)
    spectra[synthetic.pulses(np.arange(samples) * synthetic.SAMPLE_S), ::16] += 2
    return spectra


def cases(device):
    """Yields a name, the arrays, a call of a reused object, and a call of the function if there is one."""
    volume = np.tile(synthetic.blobs((32, 32, 32)).repeat(4, 0).repeat(4, 1).repeat(4, 2), (8, 8, 8))
    analyser = reprise.VolumeAnalyser(device=device)
    yield "minkowski", [volume], lambda v: analyser.run(v, 50), lambda v: reprise.minkowski(v, 50, device=device)
    del volume

    pictures = np.tile([synthetic.picture(439, 515, seed=k) for k in range(2)], (32, 1, 1))
    finder = reprise.FeatureFinder(device=device)
    yield "features, uint8", [pictures], lambda p: finder.run_batch(p)[0], None
    yield "features, float32", [pictures / np.float32(255)], lambda p: finder.run_batch(p)[0], None

    lists = synthetic.descriptor_lists(30000, 20000)
    yield "match", lists, reprise.FeatureMatcher(device=device).run, lambda *two: reprise.match(*two, device=device)

    science, template = (np.tile(image, (3, 3))[:3056, :3056].copy() for image in synthetic.star_pair(1019, 1019))
    subtractor = reprise.TemplateSubtractor(template, device=device)
    yield (
        "subtract",
        [science, template],
        lambda s, _: subtractor.run(s),
        lambda *two: reprise.subtract(*two, device=device),
    )
    detector = reprise.Detector(saturation=60000)
    fixed = reprise.ImageSubtractor(science.shape, detector, detector, device=device)
    yield "ImageSubtractor", [science, template], fixed.run, None

    sampling, settings = (synthetic.SAMPLE_S, synthetic.channel_mhz(256)), {"dm": (0, 100), "device": device}
    searcher = reprise.PulsarSearcher(**settings)
    yield (
        "search",
        [large_filterbank()],
        lambda s: searcher.run(s, *sampling),
        lambda s: reprise.search(s, *sampling, **settings),
    )


def measure(call, arrays, repeats):
    """Returns the engine's milliseconds, and those that the call adds. It stops early if calls take seconds."""
    call(*arrays)
    engine, added = [], []
    while len(engine) < repeats and (len(engine) < 3 or sum(engine) + sum(added) < 0.1 * repeats):
        start = time.perf_counter()
        result = call(*arrays)
        added.append(time.perf_counter() - start - result.engine_s)
        engine.append(result.engine_s)
    return 1e3 * statistics.median(engine), 1e3 * statistics.median(added)


def pinned(array):
    import cupyx

    copy = cupyx.empty_like_pinned(array)
    copy[...] = array
    return copy


def main(device="cpu", repeats="15"):
    places = {"NumPy": np.asarray}
    if device != "cpu":
        import cupy

        places = {"CuPy": cupy.asarray} | places
    print(f"{'':25}{'reused object':>27}{'function':>30}")
    print(f"{'':18}{'array':7}" + 2 * f"{'engine ms':>12}{'adds ms':>9}{'':9}")
    for name, arrays, *calls in cases(device):
        takes_pinned = device != "cpu" and name in ("minkowski", "match")
        for place, put in (places | {"pinned": pinned} if takes_pinned else places).items():
            placed = [put(array) for array in arrays]
            times = [measure(call, placed, int(repeats)) for call in calls if call]
            cells = "".join(f"{engine:12.2f}{added:9.2f}{added / engine:9.1%}" for engine, added in times)
            print(f"{name:18}{place:7}{cells}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
