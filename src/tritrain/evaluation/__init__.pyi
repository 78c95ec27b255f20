from .comparison import compare as compare
from .results import Comparison as Comparison
from .splitter import LabeledKFold as LabeledKFold
