"""Runs of an `nvm` model, as the data that a page's script steps through."""
