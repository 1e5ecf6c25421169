"""From labelled documents to a model. `pipeline` is the way in."""
