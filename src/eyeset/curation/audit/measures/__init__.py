"""One measure a file. Each subclass of `Measure` here is found and taken on every audit."""
