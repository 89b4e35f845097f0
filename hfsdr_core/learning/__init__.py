"""Cleaning, scaling, PCA, the classifiers and their tuning."""
