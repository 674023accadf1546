"""Users' files, read safely: folders and archives, photographs, masks and tables."""
