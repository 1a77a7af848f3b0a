"""The four wire protocols. Each module reads a request, writes a stream and words an error."""
