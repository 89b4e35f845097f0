"""What should happen next for a patient, from their risk, readings and conditions."""
