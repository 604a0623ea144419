"""The `polytutor` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import os
import sys
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from polytutor import console, lessons

app = console.program("A self-grading Jupyter workbook on polynomial regression.")


@app.command()
def start(
    folder: Annotated[Path, typer.Argument(help="Where your notebooks live.")] = Path("workbook"),
    lab: Annotated[bool, typer.Option(help="Open JupyterLab on the lesson last saved.")] = True,
) -> None:
    """Write the lessons to a folder, never over your work, and open JupyterLab."""
    from polytutor.editions.practice import workbook_files

    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a folder for the notebooks.")
    files = workbook_files()
    missing = [name for name in files if not (folder / name).exists()]
    begun = [name for name in map(lessons.file_name, lessons.SLUGS) if name not in missing]
    for name in reversed(missing):  # so that the first lesson is the newest until one is saved
        _write(folder / name, files[name]())
    kept = f", and kept your {len(files) - len(missing)}" if len(missing) < len(files) else ""
    wrote = f"{len(missing)} notebook{'' if len(missing) == 1 else 's'}"
    print(f"Wrote {wrote} to {folder.resolve()}{kept}.", flush=True)
    if lab:
        from polytutor.study.lab import open_lab

        latest = max(begun, key=lambda name: (folder / name).stat().st_mtime, default=None)
        print("Opening JupyterLab. If no browser appears, copy the http link below into one.")
        print("Leave this window open. To stop, save and then press Ctrl+C here twice.", flush=True)
        open_lab(folder, latest or next(iter(files)))


@app.command()
def check(
    path: Annotated[Path, typer.Argument(help="A notebook, or a folder of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the marks as JSON.")] = False,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds that one cell may take.")] = 30,
) -> None:
    """Run notebooks afresh, and print their marks and the topics to revisit."""
    from concurrent.futures import ThreadPoolExecutor

    from polytutor.study.marking import NotALesson, mark_notebook

    if not path.exists():
        raise ValueError(f"There is no file or folder {path}.")
    paths = sorted(path.glob("*.ipynb")) if path.is_dir() else [path]
    results, failed = [], False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(mark_notebook, notebook, timeout) for notebook in paths]:
            try:
                results.append(job.result())
            except ValueError as error:
                print(error, file=sys.stderr)
                failed |= not (path.is_dir() and isinstance(error, NotALesson))
            else:
                if not as_json:
                    print(_marks_text(results[-1]), flush=True)
    if as_json and results:
        print(json.dumps(results, indent=1))
    if failed:
        raise typer.Exit(1)
    if not results:
        raise ValueError(f"There is no lesson notebook directly in {path}.")


@app.command("list")
def list_lessons(
    lesson: Annotated[str | None, typer.Argument(help="List this lesson's exercises.")] = None,
) -> None:
    """List the lessons, or the exercises of one."""
    if lesson is not None:
        for exercise in lessons.load(lesson).exercises:
            print(f"{exercise.slug:<28} {exercise.title}")
        return
    for number, found in enumerate(map(lessons.load, lessons.SLUGS), start=1):
        exercises = f"{len(found.exercise_slugs):>2} exercises"
        print(f"{number:>2}  {found.slug:<12} {exercises}  {found.title}")


@app.command()
def exam(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[LESSON]...", help="Names or numbers. [default: all]"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="[default: the next free exam_N.ipynb]")
    ] = None,
    questions: Annotated[int | None, typer.Option(help="[default: 12, or all there are]")] = None,
    seed: Annotated[str | None, typer.Option(help="The same seed gives the same paper.")] = None,
) -> None:
    """Write a mixed practice paper with new numbers."""
    from polytutor.editions import exam as edition

    chosen = [*dict.fromkeys(map(lessons.load, names or lessons.SLUGS))]
    free = (Path(f"exam_{number}.ipynb") for number in count(1))
    path = output.with_suffix(".ipynb") if output else next(p for p in free if not p.exists())
    if path.exists():
        raise ValueError(f"{path} is already there. Choose another name, so that it is not lost.")
    _write(path, edition.exam(chosen, questions, seed or os.urandom(8).hex()))
    typed = f'"{path}"' if " " in str(path) else path
    print(f"Wrote {path}. Work it in JupyterLab, then run: polytutor check {typed}")


@app.command()
def build(
    check: Annotated[bool, typer.Option("--check", help="Only say what is out of date.")] = False,
) -> None:
    """Regenerate notebooks/ from the lesson sources (for developers)."""
    from polytutor.editions.cells import file_text
    from polytutor.editions.practice import workbook_files

    folder = Path("notebooks")
    fresh = {folder / name: make() for name, make in workbook_files().items()}
    stale = [
        path
        for path, book in fresh.items()
        if not path.exists() or path.read_text(encoding="utf-8") != file_text(book)
    ]
    if check and stale:
        raise ValueError(f"Out of date: {', '.join(map(str, stale))}. Run `polytutor build`.")
    for path in stale:
        if path.exists() and '"execution_count": 1' in path.read_text(encoding="utf-8"):
            raise ValueError(f"{path} has been worked in. Move it or delete it, and build again.")
    for path in stale:
        _write(path, fresh[path])
    print(f"{folder}/ is up to date.")


def _write(path: Path, book: dict[str, Any]) -> None:
    from polytutor.editions.cells import file_text

    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(file_text(book), encoding="utf-8", newline="\n")


def _marks_text(result: dict[str, Any]) -> str:
    rows = result["exercises"]
    lines = [f"{result['notebook']}: {result['score']:g} of {result['max_score']} marks"]
    if all(row["status"] == "blank" for row in rows):
        return "\n".join([f"{lines[0]} (not started)", *result["notes"]])
    for row in rows:
        marks = f"{row['score']:g}/{row['max_score']}"
        left = row["unanswered"] if row["status"] != "blank" else []
        mistakes = ", ".join([*row["mistakes"], *(f"no {name} yet" for name in left)])
        lines.append(f"  {row['id']:<28} {marks:>6}  {row['status']:<11} {mistakes}".rstrip())
    missed = [row for row in rows if row["status"] != "correct"]
    missed.sort(key=lambda row: lessons.SLUGS.index(row["lesson"]))
    topics = dict.fromkeys(f"{lessons.file_name(r['lesson'])}: {r['section']}" for r in missed)
    if topics:
        lines += ["  To revisit:", *(f"    {topic}" for topic in topics)]
    return "\n".join(lines + result["notes"])


def main() -> None:
    """Run the command line."""
    console.run(app)
