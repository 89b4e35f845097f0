"""The Results page."""

from ui.pages.results.page import ResultsPage

__all__ = ["ResultsPage"]
