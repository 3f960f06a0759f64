"""The kernels of the character models. Only a build imports them."""
