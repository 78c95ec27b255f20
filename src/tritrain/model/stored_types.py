"""The only classes that a model file may hold, each with the module it lives in.

These names and their fields are the file format. Changing one means a new `FORMAT_VERSION`
and a migration; moving a class to another module does not.
"""

STORED_TYPES = {
    "TableModel": "model.table_model",
    "SavedEstimator": "model.saved_estimator",
    "Calibration": "evaluation.calibration",
    "Step": "methods.task",
    # How cells become a matrix.
    "Schema": "tables.columns.schema",
    "Column": "tables.columns.column",
    "Profile": "tables.columns.column",
    "ArrayEncoder": "features.encoders",
    "FoldingEncoder": "features.encoders",
    "FrameEncoder": "features.frame",
    "Coder": "features.coders",
    "TextSpace": "features.text",
    "Scaler": "features.scaler",
    # Members.
    "Trees": "learners.trees",
    "TreeMember": "methods.members",
    "SmoothedTree": "learners.smoothing",
    "SmoothedTreeMember": "methods.views",
    "GaussianBayes": "learners.bayes",
    "BayesMember": "methods.simple_members",
    "NeighborVote": "methods.propagation",
    "AdaptedMember": "methods.adapter",
    "ViewMember": "methods.views",
    # Ways to combine members.
    "Average": "methods.members",
    "Vote": "methods.members",
    "Product": "methods.co_training",
    "GroupVote": "methods.democratic",
    # Trio.
    "Committee": "methods.trio",
    "Evener": "methods.trio_geometry",
    "Projection": "methods.trio_geometry",
    "Geometry": "methods.trio_geometry",
    "ForestMember": "methods.trio_members",
    "View": "methods.trio_members",
    "KernelMember": "methods.trio_members",
    "LinearMember": "methods.trio_members",
    "Blend": "methods.trio_members",
    "DiffusionMap": "learners.diffusion",
    "Discriminant": "learners.discriminant",
    "KernelRidge": "learners.kernel_ridge",
    "RankWarp": "learners.warp",
}
