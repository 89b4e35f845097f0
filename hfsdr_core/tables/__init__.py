"""Files in and out, the kinds of their columns, and the audit."""
