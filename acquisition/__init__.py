"""Frames in: cameras, the capture thread and the image loader."""
