"""The kernels that read text. Only a build imports them."""
