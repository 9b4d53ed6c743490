"""Recipes: everything that decides a verdict for one part type, in versions that never change."""
