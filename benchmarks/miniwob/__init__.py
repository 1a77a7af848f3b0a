"""MiniWoB++ (Shi et al. 2017, Liu et al. 2018; MIT licence), from the `miniwob` package."""
