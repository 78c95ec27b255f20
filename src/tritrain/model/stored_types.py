"""The only classes that a model file may hold, each with the module it lives in.

These names and their fields are the file format. Changing one means a new `FORMAT_VERSION`
and a migration; moving a class to another module does not.
"""

STORED_TYPES = {
    "TableModel": "model.table_model",
    "SavedEstimator": "model.saved_estimator",
    "Calibration": "targets.calibration",
    "Step": "methods.core.task",
    # How cells become a matrix.
    "Schema": "columns.schema",
    "Column": "columns.column",
    "Profile": "columns.column",
    "ArrayEncoder": "features.encoders",
    "FoldingEncoder": "features.encoders",
    "FrameEncoder": "features.frame",
    "Coder": "features.coders",
    "TextSpace": "features.text",
    "Scaler": "features.scaler",
    # Members.
    "Trees": "learners.trees.tree",
    "TreeMember": "methods.core.members",
    "SmoothedTree": "learners.trees.smoothing",
    "SmoothedTreeMember": "methods.co_training.views",
    "GaussianBayes": "learners.linear.bayes",
    "BayesMember": "methods.core.simple_members",
    "NeighborVote": "methods.propagation",
    "AdaptedMember": "methods.core.adapter",
    "ViewMember": "methods.co_training.views",
    # Ways to combine members.
    "Average": "methods.core.members",
    "Vote": "methods.core.members",
    "Product": "methods.co_training.classic",
    "GroupVote": "methods.co_training.democratic",
    # Trio.
    "Committee": "methods.trio.classifier",
    "Evener": "methods.trio.geometry",
    "Projection": "methods.trio.geometry",
    "Geometry": "methods.trio.geometry",
    "ForestMember": "methods.trio.members",
    "View": "methods.trio.members",
    "KernelMember": "methods.trio.members",
    "LinearMember": "methods.trio.members",
    "Blend": "methods.trio.members",
    "DiffusionMap": "learners.graphs.diffusion",
    "Discriminant": "learners.linear.discriminant",
    "KernelRidge": "learners.linear.kernel_ridge",
    "RankWarp": "learners.warp",
}
