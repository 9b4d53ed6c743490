"""GenICam cameras, through a GenTL producer and Harvester. This runs only in a driver's own process."""
