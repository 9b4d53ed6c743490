"""A station's own settings, which are the same whatever the recipe."""

from typing import Literal

from pydantic import Field

from app.documents import Document
from app.home import Home


class PictureSettings(Document):
    budget_gb: float = Field(default=20, ge=0)
    keep_free_gb: float = Field(default=1, ge=0)  # of the disk, for the log
    sample_every: int = Field(default=100, ge=0)  # passes; 0 keeps no sample
    format: Literal["png", "bmp"] = "png"


class StationSettings(Document):
    pictures: PictureSettings = PictureSettings()

    @classmethod
    def of(cls, home: Home) -> "StationSettings":
        return cls.read(home.settings) if home.settings.exists() else cls()
