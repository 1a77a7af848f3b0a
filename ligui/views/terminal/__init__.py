"""A run in a terminal, on its main screen, so that the scrollback keeps it."""
