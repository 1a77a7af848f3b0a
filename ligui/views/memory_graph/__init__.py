"""Memory in a notebook: a graph to search and correct."""
