"""A question about a model, and the value of an answer to it."""
