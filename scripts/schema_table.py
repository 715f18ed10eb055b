"""The format of src/kube/schema/data."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parent.parent / "src/kube/schema/data"


def write_table(name: str, entries: dict[str, Any]) -> None:
    """`key|JSON` on each line: a new Kubernetes gives a readable diff, and a run parses only the lines that it needs."""
    rows = (f"{key}|{json.dumps(value, separators=(',', ':'))}\n" for key, value in sorted(entries.items()))
    (DATA / name).write_text("".join(rows))
