"""The experiments on deep networks in Saxe's slides."""
