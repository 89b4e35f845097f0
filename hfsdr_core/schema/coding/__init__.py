"""What the codes and words of health records mean: diagnoses, drugs and tests."""
