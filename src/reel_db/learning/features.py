"""A network's input, by name."""

from reel_db.arrays import Bools, Floats, Ints

# Named "part.feature", after the part of the method that an ablation would take them out with.
Features = dict[str, Floats | Bools | Ints]
