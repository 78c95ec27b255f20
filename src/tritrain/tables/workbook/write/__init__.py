"""Workbooks as output: the input with columns added, or a fresh one."""
