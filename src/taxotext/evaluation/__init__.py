"""How good predictions are: `scores`, what goes wrong (`errors`), `confidence`, `bootstrap`."""
