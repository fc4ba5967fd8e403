"""The experiments of the two papers, run again, with the published numbers beside ours."""
