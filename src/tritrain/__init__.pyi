# For editors and type checkers, which cannot follow the lazy imports of __init__.py.
from tritrain.errors import InputError as InputError
from tritrain.methods.co_training.classic import CoTrainingClassifier as CoTrainingClassifier
from tritrain.methods.co_training.co_bagging import CoBaggingClassifier as CoBaggingClassifier
from tritrain.methods.co_training.co_forest import CoForestClassifier as CoForestClassifier
from tritrain.methods.co_training.democratic import DemocraticClassifier as DemocraticClassifier
from tritrain.methods.co_training.rasco import RascoClassifier as RascoClassifier
from tritrain.methods.decorate import DecorateClassifier as DecorateClassifier
from tritrain.methods.propagation import LabelPropagationClassifier as LabelPropagationClassifier
from tritrain.methods.setred import SetredClassifier as SetredClassifier
from tritrain.methods.tri_training.classic import TriTrainingClassifier as TriTrainingClassifier
from tritrain.methods.tri_training.cross_entropy import (
    CrossEntropyTriTrainingClassifier as CrossEntropyTriTrainingClassifier,
)
from tritrain.methods.tri_training.disagreement import (
    DisagreementTriTrainingClassifier as DisagreementTriTrainingClassifier,
)
from tritrain.methods.tri_training.edited import (
    EditedTriTrainingClassifier as EditedTriTrainingClassifier,
)
from tritrain.methods.tri_training.tddc import TDDCClassifier as TDDCClassifier
from tritrain.methods.trio.classifier import TrioClassifier as TrioClassifier
from tritrain.model.file import load as load
from tritrain.model.file import save as save
from tritrain.model.table_model import TableModel as TableModel
from tritrain.workflow.functions import label as label
from tritrain.workflow.functions import suggest as suggest
from tritrain.workflow.labeler import Labeler as Labeler
from tritrain.workflow.result import LabelResult as LabelResult
