"""The dedicated browser: Chromium, driven by Playwright in this process."""
