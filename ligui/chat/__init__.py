"""A conversation with slash commands, the same in the kernel and in a terminal."""
