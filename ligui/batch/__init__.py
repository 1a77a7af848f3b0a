"""A workflow or a prompt, once for each row of a table."""
