"""Plots, as functions that draw on a `Plot`, shared by pages and PDFs."""
