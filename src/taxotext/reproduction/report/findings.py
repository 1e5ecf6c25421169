"""What a run found, in brief: the top of the report, and the last lines of `make`."""

from collections import Counter

from taxotext.evaluation.table import Entry, Number, Table
from taxotext.reproduction import plan
from taxotext.reproduction.report import policies_claims, tradeoff_claims
from taxotext.reproduction.report.comparison import MEASURES, beside_published
from taxotext.reproduction.report.frame import means
from taxotext.reproduction.report.policies_tables import policy_name, rejection_means
from taxotext.reproduction.report.published import PAPERS
from taxotext.reproduction.report.results import (
    ANALYSIS,
    COMPARISON,
    LEADS,
    REJECTION,
    TESTS,
    Results,
    listing,
)
from taxotext.reproduction.report.verdicts import Verdict, judge

CLAIMS = {"policies": policies_claims.CLAIMS, "tradeoff": tradeoff_claims.CLAIMS}
_EVIDENCE = {"policies": ("rejection", [TESTS]), "tradeoff": ("tradeoff", [ANALYSIS, LEADS])}


def title(results: Results) -> str:
    """Return what was run. A paper is reproduced only if all its own data sets were."""
    parts = []
    for study, (paper, own) in PAPERS.items():
        if run := set(results.having(study)):
            extent = "in part" if run & set(own) else "on stand-ins"
            parts.append(f"{paper}, {'reproduced' if run >= set(own) else extent}")
    what = "Systems compared" if results.having("compare") else "Results"
    return "; ".join(parts) or f"{what} on {listing(results.available)}"


def verdicts(results: Results, study: str) -> dict[str, list[Verdict]]:
    """Return the verdicts on a paper's claims, by data set."""
    (cells, files), judged = _EVIDENCE[study], {}
    for dataset in results.having(study):
        scores = {cell: results.metrics(dataset, cell) for cell in results.cells(dataset, cells)}
        for file in files:
            scores |= results.read(dataset, file)
        judged[dataset] = [judge(claim, scores) for claim in CLAIMS[study]]
    return judged


def sentences(results: Results) -> list[str]:
    """Return how far each learner is from its published scores, and a tally of the verdicts."""
    found = []
    if results.datasets(COMPARISON):
        scores = beside_published(results).dropna(subset="micro_f1_paper")
        gaps = scores.assign(
            **{key: (scores[key] - scores[f"{key}_paper"]).abs() for key in MEASURES}
        )
        widest = gaps.groupby(["corpus", "learner"], sort=False)[list(MEASURES)].max()
        found += [
            f"On {corpus}, {learner} differs from the published scores by up to {micro:.3f} in "
            f"micro F1 and {macro:.3f} in macro F1."
            for (corpus, learner), micro, macro in widest.itertuples()
        ]
    for dataset in sorted(set(results.datasets(REJECTION)) & set(PAPERS["policies"][1])):
        each = rejection_means(results).loc[dataset]
        best = [
            policy_name(each[name].idxmax()) for name in (plan.TREENB, plan.TREENB_NO_REJECTION)
        ]
        found.append(
            f"On {dataset}, the policy with the best mean micro F1 is {best[0]}. If naive Bayes "
            f"may not reject documents, it is {best[1]}."
        )
    for study, (paper, own) in PAPERS.items():
        for dataset, judged in verdicts(results, study).items():
            pairs = zip(CLAIMS[study], judged, strict=True)
            tally = Counter(it.word for claim, it in pairs if claim.is_the_papers).most_common()
            where = dataset if dataset in own else f"the stand-in {dataset}"
            counts = ", ".join(f"{word} {count}" for word, count in tally)
            found.append(f"Verdicts on {paper}, on {where}: {counts}.")
    return found


def main_scores(results: Results) -> Table:
    """Return the scores of `auto`, the papers' best system and any compared ones, by corpus."""
    scores, rows = means(results.frame()), list[list[Entry]]()
    for dataset, cells in scores.groupby("corpus", sort=False):
        cells = cells.droplevel("corpus")
        compared = [name for name in cells.index if name.startswith(("compare/", "outside/"))]
        shown = ["auto"] if "auto" in cells.index else []
        if len(own := cells.drop(compared)):
            same = own["truth_checksum"] == own["truth_checksum"][(shown or own.index)[0]]
            shown += own["micro_f1"][same].drop(shown).nlargest(1).index.tolist()
        shown += compared
        for system, *values in cells.loc[shown, ["micro_f1", "standard_macro_f1"]].itertuples():
            rows.append([dataset, system, *map(Number, values)])
    return Table(
        "Main scores",
        ["data set", "system", "micro F1", "macro F1"],
        rows,
        "After the default, auto, comes the best of the papers' methods in this run. "
        * any(map(results.having, PAPERS))
        + "Macro F1 counts 0/0 as 0.",
    )
