# For editors and type checkers, which cannot follow the lazy imports of __init__.py.
from tritrain.errors import InputError as InputError
from tritrain.jobs.label import LabelResult as LabelResult
from tritrain.jobs.label import label as label
from tritrain.jobs.suggest import suggest as suggest
from tritrain.methods.co_bagging import CoBaggingClassifier as CoBaggingClassifier
from tritrain.methods.co_forest import CoForestClassifier as CoForestClassifier
from tritrain.methods.co_training import CoTrainingClassifier as CoTrainingClassifier
from tritrain.methods.cross_entropy import (
    CrossEntropyTriTrainingClassifier as CrossEntropyTriTrainingClassifier,
)
from tritrain.methods.decorate import DecorateClassifier as DecorateClassifier
from tritrain.methods.democratic import DemocraticClassifier as DemocraticClassifier
from tritrain.methods.disagreement import (
    DisagreementTriTrainingClassifier as DisagreementTriTrainingClassifier,
)
from tritrain.methods.edited import EditedTriTrainingClassifier as EditedTriTrainingClassifier
from tritrain.methods.propagation import LabelPropagationClassifier as LabelPropagationClassifier
from tritrain.methods.rasco import RascoClassifier as RascoClassifier
from tritrain.methods.setred import SetredClassifier as SetredClassifier
from tritrain.methods.tddc import TDDCClassifier as TDDCClassifier
from tritrain.methods.tri_training import TriTrainingClassifier as TriTrainingClassifier
from tritrain.methods.trio import TrioClassifier as TrioClassifier
from tritrain.model.file import load as load
from tritrain.model.file import save as save
from tritrain.model.table_model import TableModel as TableModel
