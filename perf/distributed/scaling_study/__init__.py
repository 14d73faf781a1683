"""The driver of the scaling study, which the command vicinal_scaling starts."""
