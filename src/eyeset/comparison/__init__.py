"""Did this data help? Segmenters trained on different data, and scored on the same people."""
