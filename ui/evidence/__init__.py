"""The panels that show a model's evidence, and its validation on other patients."""
