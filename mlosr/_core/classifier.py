"""What the multi-label classifiers have in common."""

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags


class MultiLabelClassifier(ClassifierMixin, BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        tags.classifier_tags.multi_label = True
        tags.classifier_tags.multi_class = False
        return tags
