"""Measure detectors on your own data, and choose among them."""
