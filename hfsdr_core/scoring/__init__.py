"""Patients through a model: risks, explanations and validation."""
