"""The one text layer: tokens with offsets, the normal form, sentences, head words, abbreviations and status."""
