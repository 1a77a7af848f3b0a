"""What a desktop and a browser have in common."""
