"""Verify, refute and derive theorems about learning as search, in exact arithmetic.

The names in `__all__`, and the modules that the manual names, are the public interface.
Each is imported when it is first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from exactsearch._version import __version__ as __version__

import_module("exactsearch.display")  # which registers how notebooks show values, and loads nothing else

if TYPE_CHECKING:
    from exactsearch._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_"):
            api = import_module("exactsearch._api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'exactsearch' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(import_module("exactsearch._api").__all__)


def load_ipython_extension(shell: object) -> None:
    """`%load_ext exactsearch` calls this, to add the `%%claims` magic."""
    import_module("exactsearch.magic").register(shell)
