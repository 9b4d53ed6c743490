"""Judging a folder, clearing the review queue, labelling, and retraining on the labels."""
