"""Pages for PDF and print."""
