"""What the rows of [Θ | Y] are."""
