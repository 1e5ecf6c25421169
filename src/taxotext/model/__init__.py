"""A trained `model`, its `file`, and the `predictor` that answers with it."""
