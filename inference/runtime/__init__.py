"""Running a trained network on the fastest device at hand."""
