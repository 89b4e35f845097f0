"""What became of each patient, and when."""
