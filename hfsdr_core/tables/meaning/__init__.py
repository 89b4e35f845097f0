"""What each column means: its kind, quantity, unit and missing codes."""
