"""The Lasso solver."""
