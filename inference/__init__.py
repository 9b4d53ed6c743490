"""Pictures to findings, and learning to."""
