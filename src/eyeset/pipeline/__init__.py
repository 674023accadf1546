"""The DVC workspace: its parameters, its stages and what is stale."""
