"""The kernels of training. Only a build imports them."""
