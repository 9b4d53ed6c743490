"""The station on a line: the PLC, golden samples, alarms, and forwarding to the plant."""
