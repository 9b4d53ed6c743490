"""The station process, and the channel by which a window talks to it."""
