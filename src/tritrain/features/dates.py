"""A date as a few numbers: when it is, and where it falls in the year, the week and the day."""

import numpy as np

_DAYS_IN_YEAR = 365.25
_THURSDAY = 3  # The weekday of 1970-01-01, counting from Monday.


def date_parts(moments: np.ndarray) -> np.ndarray:
    """Columns of days since 1970, month, weekday and hour. A missing date is a row of NaN."""
    days = moments.astype("M8[us]").view(np.int64) / 86_400e6
    month = moments.astype("M8[M]").view(np.int64) % 12 + 1
    parts = np.column_stack([days, month, (np.floor(days) + _THURSDAY) % 7, _hour(moments)])
    parts[np.isnat(moments)] = np.nan
    return parts


def useful_parts(parts: np.ndarray) -> tuple[int, ...]:
    """The first column, and each cycle that the dates vary in and go around more than once."""
    known = parts[~np.isnan(parts[:, 0])]
    if not len(known):
        return (0,)
    span, *varies = np.ptp(known, axis=0)
    cycles = zip((1, 2, 3), varies, (_DAYS_IN_YEAR, 7, 1), strict=True)
    return (0, *(part for part, variation, length in cycles if variation and span > length))


def _hour(moments: np.ndarray) -> np.ndarray:
    return (moments - moments.astype("M8[D]")) / np.timedelta64(1, "h")
