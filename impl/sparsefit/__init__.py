"""What computes: the Lasso, thresholds, covariances, norms, nets and models."""
