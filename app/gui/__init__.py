"""The operator's window, a client of the station."""
