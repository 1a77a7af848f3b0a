"""Routes, keys and the one client through which ligui talks to a model."""
