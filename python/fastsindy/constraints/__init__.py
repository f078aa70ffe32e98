"""What the user knows about the coefficients, by name."""
