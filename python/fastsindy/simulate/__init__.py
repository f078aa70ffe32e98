"""Evaluates a fitted right-hand side natively, and follows it through time."""
