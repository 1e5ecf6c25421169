"""What each figure shows."""

from taxotext.reproduction.report.published import DMOZ, RCV1
from taxotext.reproduction.report.results import COMPARISON, Results, listing

_SWEEP = (
    "F1 of BestLocal(k) with {learner}, by {folds}-fold cross-validation on the training set, "
    "and its difference from k = 1 with 95% intervals"
)
_CAPTIONS = {
    "paper1-figure2": f"Figure 2. {_SWEEP}",
    "paper1-figure3": f"Figure 3. {_SWEEP}",
    "paper2-figure2": "Figure 2. Mean r, a node's distinct features for each document, by level",
    "paper2-figure3": (
        "Figure 3. The SVM's lead over naive Bayes by level, given the true parent, "
        "with 95% intervals"
    ),
    "paper2-tau": "Accuracy and time, with naive Bayes at the nodes whose r is at least tau",
}


def caption(results: Results, name: str) -> str:
    datasets = results.datasets(name)
    if name == COMPARISON:
        return f"This run against Fagni and Sebastiani's published scores: {listing(datasets)}."
    own, title = (RCV1, "RCV1-v2") if name.startswith("paper1") else (DMOZ, "DMOZ-2011")
    absent = f" {title} was not run." * (own not in datasets and name != "paper1-figure2")
    shown = _CAPTIONS[name].format(**results.config["policies"]["sweep"])
    return f"{shown}: {listing(datasets)}.{absent}"
