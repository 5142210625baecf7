"""What any solver or estimator must satisfy, and the verdict on one call."""
