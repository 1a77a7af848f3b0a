"""The computer tool, on X11 and Windows."""
