"""Runs every benchmark, or those that are named."""

import os
import pkgutil
import platform
import sys
from importlib import import_module

import benchmarks

if __name__ == "__main__":
    known = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name != "__main__"]
    if unknown := [name for name in sys.argv[1:] if name not in known]:
        raise SystemExit(f"there is no benchmark {unknown[0]}; there are {', '.join(known)}")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for name in sys.argv[1:] or known:
        print(f"\n== {name}", flush=True)
        import_module(f"benchmarks.{name}").main()
