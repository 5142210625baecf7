"""Test vectors: problems with exactly known answers as JSON, and the judging of a file of answers."""
