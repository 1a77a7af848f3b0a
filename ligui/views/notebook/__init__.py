"""The notebook's widget. All state lives in Python: the page draws it, and sends back what the person does."""
