"""The words that every other part shares."""
