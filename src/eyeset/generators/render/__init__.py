"""The procedural renderer: a person, a pose and a sensor give an image and its exact mask."""
