"""Learning a corpus's conventions into a model."""
