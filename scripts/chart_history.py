"""Takes the releases of charts out of a git repository. Needs git and PyYAML."""

from __future__ import annotations

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import yaml

TAG = re.compile(r"(.+)-v?(\d+)\.(\d+)\.(\d+)")
CANNOT_EXPORT = (subprocess.CalledProcessError, OSError, yaml.YAMLError)


@dataclass(frozen=True)
class Step:
    """From one release to the next. A release is a tag CHART-X.Y.Z of the folder charts/CHART."""

    git_dir: Path
    chart: str
    old_tag: str
    new_tag: str
    # 0 for a major release, 1 for a minor one, and 2 for a patch.
    changed_part: int

    def export(self, into: Path) -> list[str]:
        """Writes both releases, each to a folder that is named as its tag."""
        for tag in (self.old_tag, self.new_tag):
            export(self.git_dir, f"{tag}:charts/{self.chart}", into / tag)
        return [self.old_tag, self.new_tag]


def git(git_dir: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", f"--git-dir={git_dir}", *arguments], check=True, capture_output=True).stdout


def steps_by_chart(git_dir: Path) -> Iterator[list[Step]]:
    """Newest first."""
    releases: dict[str, list[tuple[tuple[int, ...], str]]] = defaultdict(list)
    for tag in git(git_dir, "tag").decode().split():
        if match := TAG.fullmatch(tag):
            releases[match[1]].append((tuple(map(int, match.groups()[1:])), tag))
    for chart, versions in sorted(releases.items()):
        pairs = reversed(list(pairwise(sorted(versions))))
        yield [Step(git_dir, chart, old[1], new[1], sum(old[0][:n] == new[0][:n] for n in (1, 2))) for old, new in pairs]


def export(git_dir: Path, tree: str, chart: Path) -> None:
    """Without its remote dependencies, so that no network is needed."""
    chart.mkdir()
    subprocess.run(["tar", "-x", "-C", chart], input=git(git_dir, "archive", tree), check=True)
    metadata = yaml.safe_load((chart / "Chart.yaml").read_text())
    dependencies = metadata.get("dependencies") or []
    local = [dependency for dependency in dependencies if not dependency.get("repository")]
    if local != dependencies:
        (chart / "Chart.yaml").write_text(yaml.safe_dump({**metadata, "dependencies": local}))
    for name in ("Chart.lock", "requirements.yaml", "requirements.lock"):
        (chart / name).unlink(missing_ok=True)
