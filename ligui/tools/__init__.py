"""One toolset in each package."""
