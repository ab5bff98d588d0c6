"""What a verdict trusts: the plain evaluator, the facts and the proof checker."""
