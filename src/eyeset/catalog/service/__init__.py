"""The read-only web service: a JSON API, and pages on top of the same objects."""
