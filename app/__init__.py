"""The station: recipes, verdict rules, the loop, the log, the command and the window."""
