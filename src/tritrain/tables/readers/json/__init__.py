"""Records in JSON, one a line or in an array. Their keys are the columns.

A null is None and a key that a record lacks is `pd.NA`, so that each is written back as it was.
"""
