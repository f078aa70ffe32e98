"""Turns what users hold into checked segments that the core reads in place."""
