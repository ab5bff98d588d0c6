"""`analyze` on large tables, against a plain Python program that finds only the exact bias."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks import confirm

PEER = """
import csv, sys
from fractions import Fraction
header, *rows = csv.reader(open(sys.argv[1]))
rows = [list(map(Fraction, row)) for row in rows]
success = sum((row[0] + row[1]) / sum(row) for row in rows) / len(rows)
print(success - Fraction(2, len(header)))
"""


class Cost(NamedTuple):
    clock: float
    processor: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.clock:.1f} s ({self.processor:.1f} s of processor time), {self.megabytes:.0f} MB"


def measured(output: Path, *arguments: str) -> Cost:
    """The cost of one Python process, from its start to its end."""
    began = time.perf_counter()
    with output.open("w") as stream:
        process = subprocess.Popen([sys.executable, "-X", "int_max_str_digits=0", *arguments], stdout=stream)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    confirm(process.returncode == 0, "a process failed")
    peak = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak)


def compare(name: str, size: int, cells: list[float], folder: Path) -> None:
    table, output = folder / "table.csv", folder / "output"
    rows = [[f"p{i}" for i in range(size)], *(cells[i * size : (i + 1) * size] for i in range(size))]
    table.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    peer = measured(output, "-c", PEER, str(table))
    bias = output.read_text().strip()
    print(f"{size:,} x {size:,} {name}\n  the bias alone, with csv and Fraction: {peer}")
    command = ["-m", "exactsearch", "analyze", str(table), "--target", "p0,p1", "--normalize"]
    for options in ([], ["--json"]):
        cost = measured(output, *command, *options)
        print(f"  {' '.join(['analyze', *options])}: {cost}; {cost.processor / peer.processor:.1f}x as long")
    print(f"  the JSON has {output.stat().st_size / 1e6:.0f} MB")
    confirm(json.loads(output.read_text())["bias"] == bias, "the bias differs from the peer's")


def main() -> None:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        compare("floats", 100, [chance.random() for _ in range(100**2)], Path(folder))
        compare("counts below 100", 1000, [chance.randrange(100) for _ in range(1000**2)], Path(folder))


if __name__ == "__main__":
    main()
