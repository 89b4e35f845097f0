"""Which rows are one patient's, and which patients are counted."""
