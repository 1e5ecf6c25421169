"""Categories: their graph (`Hierarchy`), their names (`Taxonomy`), and documents' labels."""

from taxotext.taxonomy.hierarchy import ROOT, Hierarchy
from taxotext.taxonomy.labels import Labels, LabelSyntax, Path
from taxotext.taxonomy.named import Taxonomy

__all__ = ["ROOT", "Hierarchy", "LabelSyntax", "Labels", "Path", "Taxonomy"]
