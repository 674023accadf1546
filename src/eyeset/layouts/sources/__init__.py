"""The known layouts, one a file."""
