"""Frames in: cameras, the capture thread and the image loader."""

import os

MAX_PIXELS = 160_000_000

# OpenCV reads this as it loads, and then refuses a larger picture by its header.
os.environ["OPENCV_IO_MAX_IMAGE_PIXELS"] = str(MAX_PIXELS)
