"""The four models of the REEL paper (Ruas, Lamurias and Couto 2020)."""
