"""Why a patient has their risk, and what a model makes of each input."""
