"""A submission's own folder: filled, measured and removed, whatever was left in it."""

import itertools
import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

MAX_FILES = 1000


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        if folder not in path.parents or ".." in path.parts[len(folder.parts) :]:
            raise ValueError(f"The file name {name!r} leaves the scratch folder. Use a plain name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def measure(folder: Path) -> tuple[int, int]:
    """How many entries the folder holds, and their bytes; counting ends well past the limit."""
    entries = size = 0
    waiting = [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in itertools.islice(listing, max(0, 10 * MAX_FILES - entries)):
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        except FileNotFoundError:
            continue
        except OSError:
            # A folder made unreadable, or nested past the longest path, could hide anything.
            return 10 * MAX_FILES, size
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
