"""What is true: each definition and claim, stated once and evaluated rigorously."""
