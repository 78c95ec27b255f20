from .errors import InputError as InputError
from .methods.amounts.coreg import CoRegRegressor as CoRegRegressor
from .methods.amounts.tri_training import TriTrainingRegressor as TriTrainingRegressor
from .methods.amounts.trio.regressor import TrioRegressor as TrioRegressor
from .methods.co_training.classic import CoTrainingClassifier as CoTrainingClassifier
from .methods.co_training.co_bagging import CoBaggingClassifier as CoBaggingClassifier
from .methods.co_training.co_forest import CoForestClassifier as CoForestClassifier
from .methods.co_training.democratic import DemocraticClassifier as DemocraticClassifier
from .methods.co_training.rasco import RascoClassifier as RascoClassifier
from .methods.decorate import DecorateClassifier as DecorateClassifier
from .methods.propagation import LabelPropagationClassifier as LabelPropagationClassifier
from .methods.setred import SetredClassifier as SetredClassifier
from .methods.tri_training.classic import TriTrainingClassifier as TriTrainingClassifier
from .methods.tri_training.cross_entropy import (
    CrossEntropyTriTrainingClassifier as CrossEntropyTriTrainingClassifier,
)
from .methods.tri_training.disagreement import (
    DisagreementTriTrainingClassifier as DisagreementTriTrainingClassifier,
)
from .methods.tri_training.edited import (
    EditedTriTrainingClassifier as EditedTriTrainingClassifier,
)
from .methods.tri_training.multi_task import (
    MultiTaskTriTrainingClassifier as MultiTaskTriTrainingClassifier,
)
from .methods.tri_training.safe import SafeTriTrainingClassifier as SafeTriTrainingClassifier
from .methods.tri_training.tddc import TDDCClassifier as TDDCClassifier
from .methods.trio.classifier import TrioClassifier as TrioClassifier
from .model.file import load as load
from .model.file import save as save
from .model.table_model import TableModel as TableModel
from .workflow.functions import label as label
from .workflow.functions import suggest as suggest
from .workflow.labeler import Labeler as Labeler
from .workflow.predicting import PredictResult as PredictResult
from .workflow.predicting import predict as predict
from .workflow.result import LabelResult as LabelResult
