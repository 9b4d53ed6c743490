"""The PLC's signals, golden checks, alarms and the station's settings."""
