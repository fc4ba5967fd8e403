"""Model to model, with a codebook. An encoder knows nothing of evidence, quantifiers or thresholds."""
