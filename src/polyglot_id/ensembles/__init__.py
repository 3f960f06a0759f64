"""Backends made of other detectors."""
