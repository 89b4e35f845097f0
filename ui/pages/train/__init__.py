"""The Train page."""

from ui.pages.train.page import TrainPage

__all__ = ["TrainPage"]
