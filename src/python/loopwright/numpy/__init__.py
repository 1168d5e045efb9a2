"""NumPy, with operations that are recorded and run when a value is needed: `import loopwright.numpy as np`.

It has every name that the installed NumPy has. Functions and ufuncs take and give loopwright's arrays, and the rest
are NumPy's own."""

from .. import _namespace

_namespace.mirror(globals(), "numpy")
