"""The one entry object. The command line and the web service are thin layers over it.

Each module here holds the methods of one feature. They import what is heavy, such as the driver, when they are called.
"""

from reel_db.api.notebooks import NotebookMethods
from reel_db.api.ontologies import OntologyMethods
from reel_db.api.questions import QuestionMethods
from reel_db.api.relations import RelationMethods
from reel_db.api.training import TrainingMethods


class ReelDB(NotebookMethods, OntologyMethods, QuestionMethods, RelationMethods, TrainingMethods):
    """A connection to the graph, or to ontology files. `reel_db.connect` makes one, and threads may share it."""
