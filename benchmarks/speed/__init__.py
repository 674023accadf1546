"""The harness behind `make bench`. Peers import this package too, so it imports nothing."""
