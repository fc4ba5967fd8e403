"""Problem to problem, with the way back: one file a reduction."""
