"""From rows to the triangular factor."""
