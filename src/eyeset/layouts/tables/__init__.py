"""Tables of metadata, as spreadsheets save them."""
