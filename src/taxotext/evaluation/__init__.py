"""How good predictions are: `scores`, `errors`, `confidence`, and `significance` of differences."""
