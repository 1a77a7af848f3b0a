"""ligui inside DeepSeek Harness: the bridge, the installer and the launcher."""
