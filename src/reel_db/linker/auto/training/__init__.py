"""Fitting the default method: its word vectors, its projection and its ranker."""
