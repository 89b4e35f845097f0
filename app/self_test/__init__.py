"""The checks by which a clinic proves an installation."""
