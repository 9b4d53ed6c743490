"""The guided path from pictures of good parts to an active recipe."""
