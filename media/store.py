"""The folder or S3 bucket."""

from core.settings import Settings


class MediaStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
