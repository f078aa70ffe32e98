"""Candidate terms: one expression graph, and the libraries that build it."""
