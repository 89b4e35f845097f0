"""Finding a model's inputs among a file's columns."""
