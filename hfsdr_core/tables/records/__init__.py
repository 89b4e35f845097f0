"""Dated facts about patients, and what they say as of each patient's date of prediction."""
