"""The home folder: locks, atomic writes, settings and format versions."""
