"""Training CONTES. docs/contes.md gives the method and its options."""

from reel_db.linker.contes.options import ContesOptions
from reel_db.linker.contes.training.fitting import fit, summary

__all__ = ["ContesOptions", "fit", "summary"]
