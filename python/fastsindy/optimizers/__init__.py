"""From the factor to sparse coefficients."""
