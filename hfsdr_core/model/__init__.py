"""The model and its file."""
