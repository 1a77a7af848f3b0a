"""The one door that every call goes through, and its policy."""
