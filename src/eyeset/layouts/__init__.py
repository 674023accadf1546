"""Other people's folders, read and written."""
