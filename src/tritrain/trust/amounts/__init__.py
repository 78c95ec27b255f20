"""How far a fit of amounts can be trusted: its ranges, and its typical error."""
