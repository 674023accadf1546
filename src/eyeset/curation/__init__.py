"""Steps that mend, join and judge datasets."""
