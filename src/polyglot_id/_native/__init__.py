"""How the kernels are built and loaded. Private."""
