import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import reprise
import synthetic

SCIENCE, TEMPLATE = synthetic.star_pair(300, 300)
DETECTOR = reprise.Detector(saturation=1e5)

# For each class: how to make one, and a call whose input and answer depend on a number.
CALLS = {
    "minkowski": (reprise.VolumeAnalyser, lambda it, k: it.run(synthetic.blobs((40 + k, 64, 64))[:, ::-1], 50).surface),
    "search": (reprise.PulsarSearcher, lambda it, k: it.run(synthetic.series(seed=k), synthetic.SAMPLE_S)[0].power),
    "features": (reprise.FeatureFinder, lambda it, k: it.run(synthetic.picture(60 + k, 80)).table.sum()),
    "match": (reprise.FeatureMatcher, lambda it, k: it.run(*synthetic.descriptor_lists(3000, 2000 + k)).ratio.sum()),
    "subtract": (lambda: reprise.TemplateSubtractor(TEMPLATE), lambda it, k: it.run(SCIENCE * (1 + k)).noise.sum()),
    "fixed": (
        lambda: reprise.ImageSubtractor(SCIENCE.shape, DETECTOR, DETECTOR),
        lambda it, k: it.run(SCIENCE * (1 + k), TEMPLATE).noise.sum(),
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_threads_may_share_an_object(name):
    make, call = CALLS[name]
    expected = [call(make(), k) for k in range(3)]
    assert len(set(expected)) == 3
    shared = make()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda k: call(shared, k % 3), range(9))) == 3 * expected


def test_other_threads_run_during_a_call():
    """Python is told never to switch threads by itself, so only the call can let the other one run."""
    matcher = reprise.FeatureMatcher(device="cpu")
    lists = synthetic.descriptor_lists(8000, 8000)
    go, ran = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        before = ran.is_set()
        matcher.run(*lists)
        after = ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert (before, after) == (False, True)


def measure(seed):
    return reprise.minkowski(synthetic.blobs((64, 128, 128), seed).astype(np.int16), 50, device="cpu")


def test_a_forked_process_works_after_its_parent_has():
    expected = measure(1).surface
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(measure, [1]).get(timeout=60).surface == expected
