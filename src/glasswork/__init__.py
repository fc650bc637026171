"""Learning systems whose answers can be read and checked.

Import the part that you need: ``from glasswork import depth, lmdp, nvm``.
"""

from glasswork.core.errors import GlassworkError, InputError
from glasswork.core.reading import TableOptions

__all__ = ["GlassworkError", "InputError", "TableOptions", "__version__"]
__version__ = "0.2.0"
