"""The `eyeset` command."""
