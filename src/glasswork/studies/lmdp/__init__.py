"""The experiments on intentional action in Saxe's slides."""
