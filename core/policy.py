"""The settings that an admin can change while Wrenfeed runs."""

from typing import Any

from msgspec import Struct
from pydantic import BaseModel, Field


class Policy(BaseModel):
    timeline_length: int = Field(default=1000, ge=1, le=10_000, description="K: the entries cached per home timeline.")
    celebrity_followers: int = Field(
        default=10_000, ge=1, le=10**9, description="Tweets of accounts with more followers are merged in at read time."
    )
    inactive_days: int = Field(
        default=7, ge=1, le=365, description="Days without a read after which fan-out skips a user."
    )
    tweet_length: int = Field(default=140, ge=1, le=1000, description="The most characters in a tweet.")
    registration_open: bool = Field(default=True, description="Whether anyone may create an account.")

    @property
    def idle_seconds(self) -> int:
        return self.inactive_days * 86_400


class StoredPolicy(Struct, frozen=True):
    """Only the values that an admin has set."""

    values: dict[str, Any] = {}
    version: int = 0
