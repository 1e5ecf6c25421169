"""From labelled documents to a model: every front builds `TrainingData` and calls `fit`."""
