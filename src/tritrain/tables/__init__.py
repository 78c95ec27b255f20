"""Files to frames and back, cell for cell."""

from tritrain.tables.atomic import whole_file
from tritrain.tables.reading import INPUT_FORMATS, read_blocks, read_table
from tritrain.tables.table import OUTPUT_FORMATS, Layout, ReadOptions, Table, format_of
from tritrain.tables.writing import check_writable, open_writer

__all__ = [
    "INPUT_FORMATS",
    "OUTPUT_FORMATS",
    "Layout",
    "ReadOptions",
    "Table",
    "check_writable",
    "format_of",
    "open_writer",
    "read_blocks",
    "read_table",
    "whole_file",
]
