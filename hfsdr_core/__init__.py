"""Everything HFSDR computes, with no Qt: table -> cohort -> study -> model -> risks."""

__version__ = "3.0.0"
