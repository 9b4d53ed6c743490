"""The station: recipes, verdict rules, the loop, the log, the command and the window."""

import acquisition  # noqa: F401 - it must come before OpenCV
