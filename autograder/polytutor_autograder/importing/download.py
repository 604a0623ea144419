"""The files in a downloaded zip or folder, checked before any of them reaches the course."""

import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from tempfile import NamedTemporaryFile

from polytutor.errors import InputError

MAX_FILES = 100_000
MAX_BYTES = 10_000_000_000
MAX_SWELLING = 200  # times its own size that a zip may unpack to ...
ALWAYS_ALLOWED_BYTES = 250_000_000  # ... once it unpacks to more than this
MAX_NESTING = 2  # zips within a student's zip

_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_UTF8_FLAG = 0x800
_ENCRYPTED_FLAG = 0x1


class Refused(InputError):
    """A download that is unsafe, damaged or too large to import."""


@dataclass(frozen=True)
class Entry:
    """One file of a download."""

    path: PurePosixPath  # as the download names it
    file: Path  # where its bytes are
    modified: datetime | None

    @property
    def is_notebook(self) -> bool:
        return is_notebook(self.path.name)


def is_notebook(file_name: str) -> bool:
    """Whether the name is a notebook's, perhaps with an ending that a browser added."""
    return bool(re.search(r"\.ipynb(\.json|\.txt)?$", file_name, re.IGNORECASE))


def may_be_work(file_name: str) -> bool:
    """Whether the name is that of a notebook, or of a zip that could hold one."""
    return is_notebook(file_name) or file_name.lower().endswith(".zip")


@dataclass
class Unpacker:
    """Unpacks into a scratch folder, holding all that it opens to one set of limits."""

    scratch: Path
    unused: dict[str, str] = field(default_factory=dict)  # file -> reason
    files: int = 0
    size: int = 0

    def read(self, path: Path) -> list[Entry]:
        """The files of a folder or a zip, or the one notebook that `path` is."""
        if path.is_dir():
            return self._folder(path, PurePosixPath())
        if not path.is_file():
            raise FileNotFoundError(f"There is no zip or folder at {path.absolute()}.")
        if is_notebook(path.name):
            return [Entry(_tidy(path.name), path, _modified(path))]
        return self._zip(path, path.name, PurePosixPath())

    def opened(self, entry: Entry, depth: int = 0) -> list[Entry]:
        """The files in a student's own zip; a bad zip stays shut, so that it stops nobody else."""
        if entry.path.suffix.lower() != ".zip" or depth == MAX_NESTING:
            return [entry]
        try:
            inside = self._zip(entry.file, "it", entry.path)
        except Refused as refusal:
            self.unused[str(entry.path)] = f"kept unopened: {refusal}"
            return [entry]
        return [file for member in inside for file in self.opened(member, depth + 1)] or [entry]

    def _folder(self, folder: Path, shown: PurePosixPath) -> list[Entry]:
        entries = []
        for file in sorted(folder.iterdir()):
            path = shown / _tidy(file.name)
            if self._set_aside(path):
                continue
            if file.is_symlink() or not (file.is_dir() or file.is_file()):
                raise Refused(f"{path} is a link or a device. Put a copy of the file in its place.")
            self._count("the folder", 1, file.stat().st_size)
            if file.is_dir():
                entries += self._folder(file, path)
            else:
                entries.append(Entry(path, file, _modified(file)))
        return entries

    def _zip(self, file: Path, label: str, shown: PurePosixPath) -> list[Entry]:
        try:
            with zipfile.ZipFile(file) as archive:
                paths = {info: shown / _member_path(info, label) for info in archive.infolist()}
                members = [info for info in paths if not info.filename.endswith(("/", "\\"))]
                size = sum(info.file_size for info in members)
                if size > max(ALWAYS_ALLOWED_BYTES, MAX_SWELLING * file.stat().st_size):
                    raise Refused(
                        f"{label} unpacks to {size / 1e6:,.0f} MB, over the limit of "
                        f"{MAX_SWELLING} times its own size. No ordinary work does that."
                    )
                self._count(label, len(members), size)
                return [
                    Entry(paths[info], self._extract(archive, info), _member_time(info))
                    for info in members
                    if not self._set_aside(paths[info])
                ]
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as why:
            raise Refused(
                f"{label} is not a zip that can be read ({why}). "
                "Download it again, or unpack it and import the folder."
            ) from None

    def _extract(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Path:
        with archive.open(info) as member, NamedTemporaryFile(dir=self.scratch, delete=False) as to:
            shutil.copyfileobj(member, to)
        return Path(to.name)

    def _count(self, label: str, files: int, size: int) -> None:
        if self.files + files > MAX_FILES or self.size + size > MAX_BYTES:
            raise Refused(
                f"{label} goes past the limit of {MAX_FILES:,} files or {MAX_BYTES / 1e9:g} GB "
                "unpacked. Import the class in parts."
            )
        self.files += files
        self.size += size

    def _set_aside(self, path: PurePosixPath) -> bool:
        litter = any(part.startswith(".") or part.lower() in _LITTER for part in path.parts)
        if litter:
            self.unused[str(path)] = "a hidden file, or one that Jupyter or the system left behind"
        return litter


def _member_path(info: zipfile.ZipInfo, label: str) -> PurePosixPath:
    """The path of a zip's member, if it is an ordinary one that stays inside the zip."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        # Canvas and macOS write names in UTF-8 without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    path = _tidy(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
        raise Refused(f"{label} holds a path that leads outside it: {name!r}.")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Refused(f"{label} holds a link, {name!r}, where only files are allowed.")
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise Refused(f"{label} needs a password. Unpack it and import the folder.")
    return path


def _tidy(name: str) -> PurePosixPath:
    """The name with its accents composed, as macOS does not, and with nothing unprintable."""
    return PurePosixPath(
        re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "_", unicodedata.normalize("NFC", name))
    )


def _modified(file: Path) -> datetime:
    # A zip keeps even seconds only, and the two must be comparable.
    return datetime.fromtimestamp(file.stat().st_mtime // 2 * 2)


def _member_time(info: zipfile.ZipInfo) -> datetime | None:
    with suppress(ValueError):
        if info.date_time[0] > 1980:  # programs that record no time write 1980
            return datetime(*info.date_time)
    return None
