"""The desktop on Windows: the native helper for input, and Win32 and UI Automation for looking."""
