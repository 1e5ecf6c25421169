"""The Python front: a scikit-learn `classifier`, and the forms of its `documents` and `labels`."""
