"""What the names in the report's tables mean."""

import re

from taxotext.evaluation.table import Table

# A pattern that finds a name in a heading or a cell, the name as it is shown, and its meaning.
_NAMES = [
    (r"\btreeboost\b", "treeboost", "boosting (MP-Boost) at each category"),
    (r"\btreesvm\b", "treesvm", "a linear SVM at each category"),
    (
        r"\btreenb(?!-)",
        "treenb",
        "naive Bayes at each category, which rejects a document that has a term outside the "
        "vocabulary of that category's training documents",
    ),
    (r"treenb-no-rejection", "treenb-no-rejection", "the same naive Bayes, rejecting nothing"),
    (r"\bAll\b|/all$", "All", "a category's negatives are all other documents"),
    (r"\bSiblings\b|/siblings$", "Siblings", "its negatives are its siblings' documents"),
    (r"BestGlobal|/best-global", "BestGlobal", "its negatives are those nearest to its centroid"),
    (r"BestLocal|/best-local", "BestLocal", "its negatives are those nearest to its own documents"),
    (r"^(tradeoff/)?(svm|liblinear)$", "svm, liblinear", "an SVM at every node"),
    (
        r"svm-pruned",
        "svm-pruned",
        "taxotext's SVM with small weights dropped, and the rest in 8 bits",
    ),
    (r"^(tradeoff/)?nb$", "nb", "naive Bayes at every node"),
    (
        r"adaptive-",
        "adaptive-N",
        "naive Bayes at nodes with N or more distinct features a document",
    ),
    (r"nb-last-level", "nb-last-level", "naive Bayes at nodes whose children are all leaves"),
    (r"^auto$", "auto", "taxotext's default learner"),
    (r"\bmicro\b", "micro", "with the counts of all categories pooled"),
    (r"\bmacro\b(?!-)", "macro", "the mean over categories"),
    (r"hierarchical F1", "hierarchical F1", "micro F1 after adding each label's ancestors"),
    (r"(?i)\bLCA\b", "LCA F1", "F1 on the paths up to where a label meets the true one"),
    (r"\blevel \d", "level N", "over the categories N steps below the root"),
    (r"calibration error", "calibration error", "the mean gap between confidence and accuracy"),
]


def legend(table: Table) -> dict[str, str]:
    """Return the meaning of each name that a table uses."""
    texts = {*table.columns, *(cell for row in table.rows for cell in row if isinstance(cell, str))}
    return {
        name: meaning
        for pattern, name, meaning in _NAMES
        if any(re.search(pattern, text) for text in texts)
    }
