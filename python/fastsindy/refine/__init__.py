"""Compares a fitted model's simulations with trajectories, and refits its coefficients to them."""
