"""Benchmarks on public data, found through REEL_DB_DATA. Run each as `python -m benchmarks.NAME`."""
