"""Each module adds its commands in `register(app)`, and imports what is heavy only inside them."""
