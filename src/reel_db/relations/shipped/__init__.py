"""The extractor that needs no training: CAUSES, TREATS and ASSOCIATED, from a chemical to a disease.

`pairs` lists a batch's candidates. `reading` judges what one sentence says of two mentions, `words` gives the words
around them, and `scoring` weighs both with each concept's standing in the abstract. `fitting` makes the weights.
"""
