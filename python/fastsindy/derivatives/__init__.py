"""Estimates of time derivatives."""
