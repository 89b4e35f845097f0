"""Measurements, units, ranges, the clinical vocabulary and the outcome."""
