"""Patients through a model: their risks, the reasons, and what should happen next."""
