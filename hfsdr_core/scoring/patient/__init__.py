"""One patient, from the form's answers to a result in words."""
