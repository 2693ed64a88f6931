"""Excel workbooks: reading their cells, and writing links into them with all else intact."""
