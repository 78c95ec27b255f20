"""The only types that a model file may hold: each stored name, and the class that it becomes.

The stored names and the classes' fields are the file format. Changing one means a new
`FORMAT_VERSION` and a migration. Renaming or moving a class changes only its line here.
"""

from tritrain.columns.kinds import KINDS, Column

_COLUMNS: list[type[Column]] = [Column, *KINDS]

STORED_TYPES = {
    "class model": "model.class_model.ClassModel",
    "estimator": "model.saved_estimator.SavedEstimator",
    "calibration": "targets.calibration.Calibration",
    "outlook": "trust.outlook.Outlook",
    "census": "trust.outlook.Census",
    "centroid": "trust.centroid.Centroid",
    "support": "trust.support.Support",
    "interval": "trust.estimates.accuracy.Interval",
    "round": "methods.core.task.Step",
    # How cells become a matrix.
    "schema": "columns.schema.Schema",
    **{
        kind.stored_as: f"{kind.__module__}.{kind.__name__}".removeprefix("tritrain.")
        for kind in _COLUMNS
    },
    "column profile": "columns.profile.Profile",
    "categories": "columns.digests.Levels",
    "array input": "features.encoders.ArrayEncoder",
    "sparse input": "features.encoders.FoldingEncoder",
    "frame input": "features.frame.FrameEncoder",
    "words": "columns.words.WordSpace",
    "sentence encoder": "columns.sentences.encoder.SentenceEncoder",
    "standardization": "features.scaler.Scaler",
    # Members.
    "trees": "learners.trees.tree.Trees",
    "tree member": "methods.core.members.TreeMember",
    "smoothed tree": "learners.trees.smoothing.SmoothedTree",
    "smoothed tree member": "methods.co_training.views.SmoothedTreeMember",
    "naive bayes": "learners.linear.bayes.GaussianBayes",
    "naive bayes member": "methods.core.simple_members.BayesMember",
    "neighbors member": "methods.propagation.NeighborVote",
    "network head": "methods.tri_training.multi_task.HeadMember",
    "scikit-learn member": "methods.core.adapter.AdaptedMember",
    "view member": "methods.co_training.views.ViewMember",
    "reencoded member": "methods.core.reencoded.Reencoded",
    # Ways to combine members.
    "mean": "methods.core.members.Average",
    "majority vote": "methods.core.members.Vote",
    "product": "methods.co_training.classic.Product",
    "weighted vote": "methods.co_training.democratic.GroupVote",
    "safe mixture": "methods.tri_training.safe.SafeMixture",
    # Amounts.
    "amount model": "model.amount_model.AmountModel",
    "notation": "targets.amounts.notation.AmountNotation",
    "amount outlook": "trust.amounts.outlook.AmountOutlook",
    "ranges": "trust.amounts.ranges.Ranges",
    "error sizes": "trust.amounts.sizes.Sizes",
    "extent of labels": "trust.amounts.sizes.Extent",
    "remoteness": "trust.amounts.remoteness.Remoteness",
    "neighbors' mean": "methods.amounts.coreg.NeighborMean",
    "scikit-learn regressor": "methods.amounts.adapter.AdaptedRegressor",
    "amount blend": "methods.amounts.trio.members.AmountBlend",
    "process member": "methods.amounts.trio.members.ProcessMember",
    "basis": "methods.amounts.trio.basis.Basis",
    "text view": "methods.amounts.trio.views.View",
    "amount scale": "methods.amounts.trio.scale.Scale",
    "surface": "learners.linear.gaussian_process.Surface",
    # Trio.
    "trio": "methods.trio.model.TrioModel",
    "quorum": "methods.trio.model.Quorum",
    "rank scaling": "methods.trio.geometry.RankScaler",
    "codes": "learners.codes.Codes",
    "projection": "methods.trio.geometry.Projection",
    "geometry": "methods.trio.geometry.Geometry",
    "forest member": "methods.trio.members.ForestMember",
    "feature map": "methods.trio.members.FeatureMap",
    "kernel member": "methods.trio.members.KernelMember",
    "linear member": "methods.trio.members.LinearMember",
    "ordinal member": "methods.trio.members.OrdinalMember",
    "weighted mean": "methods.trio.members.Blend",
    "product of columns": "methods.trio.product.ProductModel",
    "text member": "methods.trio.text.member.TextMember",
    "scorer": "methods.trio.text.member.Scorer",
    "shortcut": "methods.trio.text.member.Shortcut",
    "diffusion map": "learners.graphs.diffusion.DiffusionMap",
    "mixtures": "learners.mixtures.Mixtures",
    "ordinal": "learners.linear.ordinal.Ordinal",
    "discriminant": "learners.linear.discriminant.Discriminant",
    "kernel ridge": "learners.linear.kernel_ridge.KernelRidge",
    "rank transform": "learners.warp.RankWarp",
    # Tags.
    "model of tags": "model.tag_model.TagModel",
    "notation of tags": "targets.tags.notation.TagNotation",
    "calibration of tags": "targets.tags.calibration.TagCalibration",
    "member for each tag": "methods.tags.learning.EachTag",
    "sum for tags": "methods.tags.trio.TagSum",
    "columns for tags": "methods.tags.plain.PlainScores",
    "text for tags": "methods.tags.text.TextScores",
    "keywords": "methods.tags.keywords.Keywords",
}
