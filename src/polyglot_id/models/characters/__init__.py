"""What the character models share: `charcnn`, `bilstm` and `naive-bayes`."""
