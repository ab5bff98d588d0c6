"""The claim notation: text to a typed tree."""
