"""Dated facts about patients, and what they say on the date of prediction."""
