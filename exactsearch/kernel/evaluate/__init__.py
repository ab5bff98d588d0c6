"""The plain evaluator: the meaning of the notation at one point."""
