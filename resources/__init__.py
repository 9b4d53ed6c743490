"""Files that ship with Varispect: the style, the icon and the demo recipe."""

from pathlib import Path

RESOURCES = Path(__file__).parent
