"""Programs for those who work on HFSDR. None is installed."""
