"""The operations that terms are made of. To add one, declare it in the module for its kind."""
