"""Turns the kernels into a native library. Only a build imports this, as it needs Numba."""
