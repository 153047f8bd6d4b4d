// No pattern is needed.
