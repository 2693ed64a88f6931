"""Keeping our libraries from importing what no command uses, which would double the time of a short one."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import LazyLoader, find_spec, module_from_spec

# Neo4j's driver imports these where it finds them, to offer results that we never ask for.
_HIDDEN = ("pandas", "pyarrow")
# SciPy copies every name in NumPy. That imports these, and with the first all of pytest.
_DEFERRED = ("testing", "f2py", "polynomial", "ma")


@contextmanager
def lean_imports() -> Iterator[None]:
    import numpy

    for name in _DEFERRED:
        if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(numpy)[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
    hidden = [name for name in _HIDDEN if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
