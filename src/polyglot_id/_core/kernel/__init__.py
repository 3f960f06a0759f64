"""Kernels for reading and writing files."""
