"""Time sparsefit and sparsecheck beside their alternatives. Run `python -m benchmarks --help`."""
