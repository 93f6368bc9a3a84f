"""Which nightly builds have grown too old to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from builder.formats.nightly_version import NightlyVersion


@dataclass(frozen=True)
class Retention:
    """A build expires when it is beyond either bound. The newest never does."""

    count: int | None = None
    days: int | None = None

    def expired(self, versions: Sequence[NightlyVersion], today: date) -> list[NightlyVersion]:
        """Choose from `versions`, which are oldest first."""
        expired = []
        for position, version in enumerate(versions[:-1]):
            newer_builds = len(versions) - 1 - position
            too_many = self.count is not None and newer_builds >= self.count
            too_old = self.days is not None and (today - version.day).days > self.days
            if too_many or too_old:
                expired.append(version)
        return expired
