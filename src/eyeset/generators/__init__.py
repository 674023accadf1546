"""Steps that make new eyes."""
