"""Runs candidates over folds, picks one, estimates it and builds the model."""
