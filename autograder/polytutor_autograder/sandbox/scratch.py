"""A submission's own folder: filled, measured and removed, whatever was left in it."""

import itertools
import os
import stat
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

MAX_FILES = 1000
_MOST_COUNTED = 10 * MAX_FILES


@dataclass(frozen=True)
class Scratch:
    """A folder, and how much the grader itself put into it."""

    path: Path
    given_entries: int
    given_bytes: int

    @classmethod
    def fill(cls, folder: Path, files: Mapping[str, bytes]) -> Self:
        entries = set()
        for name, content in files.items():
            inside = Path(name)
            if inside.anchor or not inside.parts or ".." in inside.parts:
                raise ValueError(f"The file name {name!r} leaves the scratch folder. Rename it.")
            (folder / inside).parent.mkdir(parents=True, exist_ok=True)
            (folder / inside).write_bytes(content)
            entries |= {inside, *inside.parents[:-1]}
        return cls(folder, len(entries), sum(map(len, files.values())))

    def growth(self) -> tuple[int, int]:
        """The entries and bytes that have been added; counting ends well past the limit."""
        entries, size = -self.given_entries, -self.given_bytes
        waiting = [str(self.path)]
        while waiting:
            try:
                with os.scandir(waiting.pop()) as listing:
                    for entry in itertools.islice(listing, _MOST_COUNTED - entries):
                        entries += 1
                        if entry.is_dir(follow_symlinks=False):
                            waiting.append(entry.path)
                        else:
                            size += entry.stat(follow_symlinks=False).st_size
            except FileNotFoundError:
                continue
            except OSError:
                # A folder made unreadable, or nested past the longest path, could hide anything.
                return _MOST_COUNTED, size
        return entries, size


def remove(folder: Path) -> None:
    """Remove a tree of any depth and with any permissions, which `shutil.rmtree` cannot."""
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        for entry in list(os.scandir(current)):
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                # Each folder is moved up beside the first, so that no path grows long.
                path.chmod(stat.S_IRWXU)
                holder = Path(tempfile.mkdtemp(dir=folder))
                waiting += [holder, path.rename(holder / "moved")]
            else:
                path.unlink()
        if current != folder:
            current.rmdir()
    folder.rmdir()
