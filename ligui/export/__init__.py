"""The writer of DeepSeek Harness bundles."""
