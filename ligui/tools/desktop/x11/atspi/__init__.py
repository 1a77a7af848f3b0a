"""Element trees through AT-SPI, the accessibility protocol of Linux desktops."""
