"""What every step shares: its kinds, seeding, splits and the parallel map."""
