"""A rendered varistor line, for use where there is no camera and no pictures."""
