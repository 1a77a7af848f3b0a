"""Workflows: a run kept as a file, and repeated with no model."""
