"""Choosing and setting the camera."""
