"""The desktop on X11: the user's own screen, or a private one in Xvfb."""
