"""A list of patients through a model."""
