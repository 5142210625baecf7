"""Baselines: record today's failures, and later fail only on what is new."""
