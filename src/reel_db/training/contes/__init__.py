"""Training CONTES. docs/contes.md gives the method and its options."""

from reel_db.training.contes.fitting import fit, summary
from reel_db.training.contes_options import ContesOptions

__all__ = ["ContesOptions", "fit", "summary"]
