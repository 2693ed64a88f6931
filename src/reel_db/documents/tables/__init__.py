"""Tables of mentions in and out: CSV, TSV and workbooks."""
