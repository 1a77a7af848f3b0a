"""Skills: instructions in Markdown that a model loads when a task calls for them."""
