"""Terms in normal form, and the translation of the notation into them."""
