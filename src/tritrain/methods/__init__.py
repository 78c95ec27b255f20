"""The estimators, and the parts they share."""
