"""Segue's benchmarks: `make bench`, or `PYTHONPATH=tests python3 -m bench --help`."""
