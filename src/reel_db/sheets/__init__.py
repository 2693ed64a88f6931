"""Spreadsheets and DataFrames: linking their columns, and keeping the corrections made in them."""
