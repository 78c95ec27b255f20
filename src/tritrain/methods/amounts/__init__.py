"""The regressors. A member gives one column where a classifier gives one for each class."""
