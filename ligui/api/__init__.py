"""The public objects. Wiring only."""
