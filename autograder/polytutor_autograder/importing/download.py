"""Reading a downloaded zip or folder as each student's attempts, before the course is touched."""

import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import count, islice
from pathlib import Path, PurePosixPath
from statistics import mode

from polytutor.errors import InputError
from polytutor_autograder.course import Course, submission
from polytutor_autograder.course.people import portable_name
from polytutor_autograder.grading.read import SavedNotebook, read_cell, read_notebook
from polytutor_autograder.importing.lms import File, HandIn, find_hand_ins, is_notebook

MAX_FILES = 100_000
MAX_BYTES = 10_000_000_000
MAX_SWELLING = 200  # times its own size that a zip may unpack to ...
ALWAYS_ALLOWED_BYTES = 250_000_000  # ... once it unpacks to more than this
MAX_NESTING = 2  # zips within a student's zip
LONGEST_STEM = 50

_SAMPLE = 25  # notebooks, which is enough to tell what assignment a download is for
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_TOP = PurePosixPath()
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


class Download:
    """An assignment's download. Its files are copied or unpacked into `scratch`, within limits."""

    def __init__(self, course: Course, name: str, path: Path, scratch: Path) -> None:
        self._course, self._name, self._path = course, name, path
        self._scratch_files = (scratch / str(number) for number in count())
        self._files = self._bytes = 0
        self.unused: dict[str, str] = {}  # each file that will not be graded, and why
        self.attempts: dict[str, list[HandIn]] = defaultdict(list)  # by key, the latest last

        files = self._read(path)
        self.system, hand_ins = find_hand_ins(files, name)
        if not hand_ins:
            found = f", only {files[0].path} and the like" if files else ""
            raise InputError(
                f"{path} holds no student's work{found}. Give the zip from your LMS, or a folder "
                "with a folder or a notebook named after each student."
            )
        used = {file.source for hand_in in hand_ins for file in hand_in.files}
        for file in files:
            if file.source not in used and not re.fullmatch(self.system.own_files, file.path.name):
                self.unused[str(file.path)] = "its name or place ties it to no student's work"
        for hand_in in sorted(hand_ins, key=lambda one: (one.key, one.attempt.sequence or 0)):
            opened = [inner for file in hand_in.files for inner in self._opened(file)]
            self._add(replace(hand_in, files=opened))

    @property
    def latest(self) -> list[HandIn]:
        """Each sender's last attempt."""
        return [own[-1] for own in self.attempts.values()]

    def stored_files(self, hand_in: HandIn) -> dict[str, Path]:
        """A hand-in's files on disk, by the paths that they get in its folder."""
        names = stored_names([file.name for file in hand_in.files], self._name)
        return {name: file.source for name, file in zip(names, hand_in.files, strict=True)}

    def check_assignment(self) -> None:
        """Refuse another assignment's download, which would pass for a class's resubmissions."""
        name = self._name
        notebooks = filter(None, _notebooks(file for one in self.latest for file in one.files))
        named = [notebook.assignment or name for notebook in islice(notebooks, _SAMPLE)]
        usual = mode(named or [name])
        if usual != name and 2 * named.count(usual) > len(named):
            raise InputError(
                f"The notebooks in {self._path.name} are for the assignment {usual[:80]!r}, not "
                f"{name}. Check the name and the download, or pass --force to file them there."
            )

    def _add(self, hand_in: HandIn) -> None:
        """Add files to their sender's last attempt if they belong to it, or else start another."""
        own, attempt = self.attempts[hand_in.key], hand_in.attempt
        together = own and own[-1].attempt.sequence == attempt.sequence
        # Without times, a worked notebook and a blank copy may have been handed in together.
        if together or (own and not attempt.clock and self._is_blank(hand_in.files)):
            hand_in = hand_in.after(own.pop())
        own.append(hand_in)

    def _is_blank(self, files: Sequence[File]) -> bool:
        """Whether no notebook among the files holds anything that the released one does not."""
        return all(
            notebook and {cell.source.strip() for cell in notebook.cells} <= self._released
            for notebook in _notebooks(files)
        )

    @cached_property
    def _released(self) -> set[str]:
        cells = self._course.assignment(self._name).master["cells"]
        return {read_cell(cell).source.strip() for cell in cells} | {""}

    def _read(self, path: Path) -> list[File]:
        """The files of a folder or a zip, or the one notebook that `path` is."""
        if not path.exists():
            raise FileNotFoundError(f"There is no zip or folder at {path.absolute()}.")
        if path.is_file() and is_notebook(path.name):
            return [self._copy(path, _tidy(path.name))]
        files = self._folder(path, _TOP) if path.is_dir() else self._zip(path, path.name, _TOP)
        if len(files) == 1 and files[0].path.suffix.lower() == ".zip":
            inner = self._zip(files[0].source, files[0].path.name, _TOP)
            if len({hand_in.key for hand_in in find_hand_ins(inner, self._name)[1]}) > 1:
                return inner  # it is the download itself, and not one student's zip
        return files

    def _opened(self, file: File, depth: int = 0) -> list[File]:
        """The files in a student's own zip, named as if they had unpacked it in its place."""
        if file.path.suffix.lower() != ".zip" or depth == MAX_NESTING:
            return [file]
        try:
            members = self._zip(file.source, "it", file.path)
        except InputError as refusal:  # one bad zip must stop nobody else
            self.unused[str(file.path)] = f"kept unopened: {refusal}"
            return [file]
        place = PurePosixPath(file.name).parent
        named = (one.named(str(place / one.path.relative_to(file.path))) for one in members)
        return [inner for member in named for inner in self._opened(member, depth + 1)] or [file]

    def _folder(self, folder: Path, shown: PurePosixPath) -> list[File]:
        files = []
        for source in sorted(folder.iterdir()):
            path = shown / _tidy(source.name)
            if self._note_litter(path):
                continue
            if source.is_symlink() or not (source.is_dir() or source.is_file()):
                raise InputError(f"{path} is a link or a device. Put a copy of the file there.")
            self._count("the folder", 1, source.stat().st_size)
            if source.is_dir():
                files += self._folder(source, path)
            else:
                files.append(self._copy(source, path))
        return files

    def _copy(self, source: Path, path: PurePosixPath) -> File:
        # A zip keeps even seconds only, and the two must be comparable.
        modified = datetime.fromtimestamp(source.stat().st_mtime // 2 * 2)
        return File(path, shutil.copyfile(source, next(self._scratch_files)), str(modified))

    def _zip(self, source: Path, label: str, shown: PurePosixPath) -> list[File]:
        try:
            with zipfile.ZipFile(source) as archive:
                paths = {info: shown / _member_path(info, label) for info in archive.infolist()}
                members = [info for info in paths if not info.filename.endswith(("/", "\\"))]
                size = sum(info.file_size for info in members)
                if size > max(ALWAYS_ALLOWED_BYTES, MAX_SWELLING * source.stat().st_size):
                    raise InputError(
                        f"{label} unpacks to {size / 1e6:,.0f} MB, over the limit of "
                        f"{MAX_SWELLING} times its own size. No ordinary work does that."
                    )
                self._count(label, len(members), size)
                wanted = (info for info in members if not self._note_litter(paths[info]))
                return [self._extract(archive, info, paths[info]) for info in wanted]
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as why:
            raise InputError(
                f"{label} is not a zip that can be read ({why}). "
                "Download it again, or unpack it and import the folder."
            ) from None

    def _extract(
        self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, path: PurePosixPath
    ) -> File:
        source = next(self._scratch_files)
        with archive.open(info) as member, source.open("wb") as copy:
            shutil.copyfileobj(member, copy)
        time = "{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time)
        return File(path, source, "" if time.startswith("1980") else time)  # 1980 stands for none

    def _count(self, label: str, files: int, size: int) -> None:
        if self._files + files > MAX_FILES or self._bytes + size > MAX_BYTES:
            raise InputError(
                f"{label} goes past the limit of {MAX_FILES:,} files or {MAX_BYTES / 1e9:g} GB "
                "unpacked. Import the class in parts."
            )
        self._files += files
        self._bytes += size

    def _note_litter(self, path: PurePosixPath) -> bool:
        """Whether this is no work of anyone's, in which case it is listed as unused."""
        litter = any(part.startswith(".") or part.lower() in _LITTER for part in path.parts)
        if litter:
            self.unused[str(path)] = "a hidden file, or one that Jupyter or the system left behind"
        return litter


def stored_names(given: Sequence[str], assignment: str) -> list[str]:
    """A safe and distinct path for each file, such that the notebook's code finds the others.

    The notebook comes to the top, and if there is only one it gets the name nbgrader looks for.
    """
    paths = [*map(PurePosixPath, given)]
    notebooks = [path for path in paths if is_notebook(path.name)]
    top = min(notebooks or paths, key=lambda path: len(path.parts), default=_TOP)
    # What lies outside the notebook's folder keeps its path from where the two part.
    paths = [p.relative_to(next(f for f in top.parents if f in p.parents)) for p in paths]
    folders = [_TOP.joinpath(*map(_safe, p.parent.parts[: submission.MAX_DEPTH])) for p in paths]
    taken = {str(above).casefold() for folder in folders for above in (folder, *folder.parents)}
    taken |= set(submission.RECEIPTS)  # a student's own timestamp.txt must not pass for nbgrader's
    names: list[str] = []
    for folder, old in zip(folders, paths, strict=True):
        lone = len(notebooks) == 1 and is_notebook(old.name)
        path = folder / (f"{assignment}.ipynb" if lone else _safe(old.name))
        while str(path).casefold() in taken:
            path = path.with_stem(f"{path.stem} ({len(names) + 1})")
        taken.add(str(path).casefold())
        names.append(str(path))
    return names


def _safe(name: str) -> str:
    path = PurePosixPath(portable_name(name))
    return path.stem[:LONGEST_STEM].rstrip(". ") + path.suffix[:10]


def _member_path(info: zipfile.ZipInfo, label: str) -> PurePosixPath:
    """The path of a zip's member, if it is an ordinary one that stays inside the zip."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        # Canvas and macOS write names in UTF-8 without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    path = _tidy(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", str(path)):
        raise InputError(f"{label} holds a path that leads outside it: {name!r}.")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise InputError(f"{label} holds a link, {name!r}, where only files are allowed.")
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise InputError(f"{label} needs a password. Unpack it and import the folder.")
    return path


def _tidy(name: str) -> PurePosixPath:
    """The name with its accents composed, as macOS does not, and with nothing unprintable."""
    composed = unicodedata.normalize("NFC", name)
    return PurePosixPath(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "_", composed))


def _notebooks(files: Iterable[File]) -> Iterator[SavedNotebook | None]:
    """The notebooks among the files, one at a time, with None for each that cannot be read."""
    for source in (file.source for file in files if is_notebook(file.name)):
        try:
            fits = source.stat().st_size < submission.MAX_BYTES
            yield read_notebook("", source.read_bytes()) if fits else None
        except submission.Ungradable:
            yield None
