"""The evaluation report: one HTML page that needs nothing else."""
