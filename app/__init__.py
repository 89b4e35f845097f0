"""The entry point and the command line."""
