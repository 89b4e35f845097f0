"""Measuring a model on other patients than those whom it learnt from."""
