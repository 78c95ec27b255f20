"""Workbooks: read one sheet's table, and give the same workbook back with columns added."""
