"""The Jupyter kernel in which a cell is a prompt, and the `%%ligui` magic."""
