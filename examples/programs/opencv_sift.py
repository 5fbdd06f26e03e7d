"""SIFT's keypoints and descriptors, by OpenCV."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

import reprise

detector = cv2.SIFT.create()


@reprise.variant
def sift(images: list[NDArray[np.float32]], threads: int) -> NDArray[np.float64]:
    cv2.setNumThreads(threads)
    rows = []
    for number, image in enumerate(images):
        with reprise.stage("convert"):
            grey = cv2.convertScaleAbs(image, alpha=255)
        with reprise.stage("sift"):
            # The descriptors are not judged, but they are a part of the job.
            keypoints, _descriptors = detector.detectAndCompute(grey, None)
        with reprise.stage("convert"):
            rows += [(number, *point.pt, point.size / 2, -math.radians(point.angle)) for point in keypoints]
    return np.array(rows).reshape(-1, 5)


sift.serve()
