"""Inputs with known contents, made with NumPy alone."""

import numpy as np


def blobs(shape, seed=0):
    """A smooth field from 0 to 100, with no symmetry between its axes."""
    field = np.random.default_rng(seed).random([side // 4 + 2 for side in shape], dtype=np.float32)
    for axis, side in enumerate(shape):
        place = np.arange(side) / 4
        share = (place % 1).astype(np.float32).reshape([-1 if other == axis else 1 for other in range(3)])
        field = field.take(place.astype(int), axis) * (1 - share) + field.take(place.astype(int) + 1, axis) * share
    return 100 * field


def star_pair(rows=400, columns=448, seed=0):
    """A science image and its template. The science image's stars are wider, and 1.5 times as bright."""
    random = np.random.default_rng(seed)
    count = rows * columns // 1500
    ys, xs = random.uniform(13, rows - 14, count), random.uniform(13, columns - 14, count)
    fluxes = 10 ** random.uniform(3.5, 5.2, count)
    images = []
    for sigma, throughput, sky in (2.0, 1.5, 300), (1.3, 1.0, 200):
        image = np.full((rows, columns), sky, np.float32)
        for y, x, flux in zip(ys, xs, fluxes):
            j, i = np.ogrid[int(y) - 12 : int(y) + 13, int(x) - 12 : int(x) + 13]
            image[j, i] += (
                throughput * flux / (2 * np.pi * sigma**2) * np.exp(-((j - y) ** 2 + (i - x) ** 2) / 2 / sigma**2)
            )
        images.append(image + np.sqrt(image) * random.standard_normal(image.shape, np.float32))
    return images


SAMPLE_S = 64e-6
PULSAR_HZ = 37.3
PULSAR_DM = 30.0


def pulses(seconds, hz=PULSAR_HZ):
    return seconds * hz % 1 < 0.05


def series(samples=1 << 16, seed=0):
    noise = np.random.default_rng(seed).standard_normal(samples, np.float32)
    return noise + np.float32(0.5) * pulses(np.arange(samples) * SAMPLE_S)


def channel_mhz(channels):
    return 1500 - 300 / channels * np.arange(channels)


def filterbank(samples=1 << 15, channels=24, height=3, hz=PULSAR_HZ, seed=0):
    """Bytes of the shape (time, channel), with a dispersed pulsar of this height over noise of deviation 16."""
    noise = (96.5 + 16 * np.random.default_rng(seed).standard_normal((samples, channels), np.float32)).clip(0, 150)
    delays = PULSAR_DM / 0.000241 * (channel_mhz(channels) ** -2 - 1500.0**-2)
    return (noise + height * pulses(np.arange(samples)[:, None] * SAMPLE_S - delays, hz)).astype(np.uint8)


def picture(rows=150, columns=200, channels=None, seed=0):
    """Bytes that show overlapping discs of all sizes."""
    random = np.random.default_rng(seed)
    image = np.full((rows, columns, channels or 1), 128.0)
    for radius in sorted(2 / np.sqrt(random.uniform(0.003, 1, rows * columns // 40)), reverse=True):
        y, x = random.uniform(0, rows), random.uniform(0, columns)
        box = np.s_[
            max(int(y - radius), 0) : min(int(y + radius) + 1, rows),
            max(int(x - radius), 0) : min(int(x + radius) + 1, columns),
        ]
        j, i = np.ogrid[box]
        image[box][(j - y) ** 2 + (i - x) ** 2 < radius**2] = random.uniform(10, 245) + random.uniform(
            -10, 10, channels or 1
        )
    image = (image + random.uniform(0, 2, image.shape)).clip(0, 255).astype(np.uint8)
    return image if channels else image[..., 0]


def descriptor_lists(queries=300, candidates=200, seed=0):
    """Two lists, of which each of the first `candidates` queries lies near the candidate of its own number."""
    random = np.random.default_rng(seed)
    first = np.trunc(1000 * random.standard_normal((queries, 36), np.float32))
    return first, first[:candidates] + np.trunc(30 * random.standard_normal((candidates, 36), np.float32))
