"""What is kept of a table to know it again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """The table that a cohort came from."""

    name: str  # the file's name without its folder
    sha256: str
    fingerprint: str = ""  # of the content, the same however the table was saved

    def is_same(self, other: "Source") -> bool:
        """Return whether both are one table, perhaps saved in two ways."""
        return self.sha256 == other.sha256 or "" != self.fingerprint == other.fingerprint
