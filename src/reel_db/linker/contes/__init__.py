"""CONTES (Ferré, Ba and Bossy 2019): a linear map from the vectors of terms to the vectors of concepts."""
