"""From outcomes and risks to measures, intervals and curves."""
