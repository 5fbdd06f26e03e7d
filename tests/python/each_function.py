"""each_function.py RESULT: calls each function of an installed reprise once. .ci/wheels runs it outside the checkout."""

import importlib.metadata
import sys
from pathlib import Path

import reprise
import synthetic

package = Path(reprise.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
assert reprise.__version__ == importlib.metadata.version("reprise")

assert abs(reprise.subtract(*synthetic.star_pair()).kernel_sum - 1.5) < 0.02
beam = reprise.search(synthetic.filterbank(), synthetic.SAMPLE_S, synthetic.channel_mhz(24))
assert abs(beam[0].frequency_hz - synthetic.PULSAR_HZ) < 0.1
volume = synthetic.blobs((20, 30, 40))
assert reprise.minkowski(volume, threshold=90).volume == (volume >= 90).sum() > 0
picture = synthetic.picture()
found = reprise.features(picture)
assert len(reprise.match(found, picture[8:])) > len(found) / 2 > 20
assert reprise.load(sys.argv[1])[0]["seconds"] > 0
print(reprise.why_no_gpu())
