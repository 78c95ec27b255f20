"""What every method shares: the estimator protocol, tasks, members and the round loop."""
