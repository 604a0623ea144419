"""The `polytutor` command. Each subcommand imports what it needs, so that `--help` is quick."""

import json
import os
import sys
import textwrap
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from polytutor import cases, console, lessons
from polytutor.editions import files
from polytutor.errors import InputError

app = console.program("A self-grading Jupyter workbook on polynomial regression.")

USUAL_FOLDER = Path("workbook")
Lessons = Annotated[
    list[str] | None,
    typer.Argument(metavar="[LESSON]...", help="Names or numbers. [default: all]"),
]
Questions = Annotated[int | None, typer.Option(help="[default: 12, and 2 written ones]")]
Seed = Annotated[str | None, typer.Option(help="The same seed gives the same paper.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def start(
    folder: Annotated[Path, typer.Argument(help="Where your notebooks live.")] = USUAL_FOLDER,
    lab: Annotated[bool, typer.Option(help="Open JupyterLab on the home page.")] = True,
) -> None:
    """Write the lessons to a folder, never over your work, and open JupyterLab."""
    from polytutor.editions.practice import workbook_files

    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the notebooks.")
    makers = workbook_files()
    missing = [name for name in makers if not (folder / name).exists()]
    for name in missing:
        files.save_new(folder / name, files.as_built(name) or makers[name]())
    kept = f", and kept your {len(makers) - len(missing)}" if len(missing) < len(makers) else ""
    wrote = f"{len(missing)} notebook{'' if len(missing) == 1 else 's'}"
    print(f"Wrote {wrote} to {folder.resolve()}{kept}.", flush=True)
    if lab:
        from polytutor.study.lab import open_lab

        print("Opening JupyterLab. If no browser appears, copy the http link below into one.")
        print("Leave this window open. To stop, save and then press Ctrl+C here twice.", flush=True)
        open_lab(folder, files.HOME)


@app.command()
def progress(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Your workbook.")] = None,
    as_json: AsJson = False,
) -> None:
    """Say where you stand, and what to do next."""
    from polytutor.study import overview
    from polytutor.study.feedback import plain, print_safely
    from polytutor.tutor import record
    from polytutor.tutor.learner import Learner

    folder = folder or _workbook_here()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. `polytutor start` makes a workbook.")
    learner, today = Learner(record.workbook_folder(folder.resolve())), record.now().date()
    if as_json:
        print(json.dumps(overview.as_data(learner, today), indent=1))
    else:
        print_safely(plain(overview.as_text(learner, today)))


@app.command()
def check(
    path: Annotated[Path, typer.Argument(help="A notebook, or a folder of them.")],
    as_json: AsJson = False,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds that one cell may take.")] = 30,
) -> None:
    """Run notebooks afresh, and print their marks and the topics to revisit."""
    from concurrent.futures import ThreadPoolExecutor

    from polytutor.study.marking import NotALesson, mark_notebook

    path = _found(path)
    paths = [path]
    if path.is_dir():
        paths = sorted(p for p in path.glob("*.ipynb") if p.name not in (files.HOME, files.SUMMARY))
    results, failed = [], False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in [pool.submit(mark_notebook, notebook, timeout) for notebook in paths]:
            try:
                results.append(job.result())
            except InputError as error:
                print(error, file=sys.stderr)
                failed |= not (path.is_dir() and isinstance(error, NotALesson))
            else:
                if not as_json:
                    _print_marks(results[-1])
    if as_json and results:
        print(json.dumps(results, indent=1))
    elif path.is_dir() and results:
        score, out_of = (sum(result[key] for result in results) for key in ("score", "max_score"))
        print(f"Total: {score:g} of {out_of} marks")
    if failed:
        raise typer.Exit(1)
    if not results:
        raise InputError(f"There is no lesson notebook directly in {path}.")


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
    names: Lessons = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="[default: the next free exam_N.ipynb]")
    ] = None,
    questions: Questions = None,
    seed: Seed = None,
) -> None:
    """Write a mixed practice paper with new numbers."""
    from polytutor.study.new_papers import new_exam

    if output and (output := output.with_suffix(".ipynb")).exists():
        raise InputError(f"{output} is already there. Choose another name, so that it is not lost.")
    book = new_exam(names or lessons.SLUGS, questions, seed)
    _announce(
        files.save_new(output, book)
        if output
        else files.save_numbered(_workbook_here(), "exam", book)
    )


@app.command()
def case(
    name: Annotated[
        str | None, typer.Argument(help=f"{', '.join(cases.TITLES)}. [default: the least recent]")
    ] = None,
) -> None:
    """Write a case paper: a business problem, answered in writing from R output."""
    from polytutor.study.new_papers import write_case

    _announce(write_case(_workbook_here(), name))


@app.command("print")
def print_paper(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="Lessons, one case, or the notebook of a paper. [default: all lessons]",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="[default: the next free printed_N]")
    ] = None,
    versions: Annotated[int, typer.Option(help="How many, each with its own numbers.")] = 1,
    questions: Questions = None,
    seed: Seed = None,
) -> None:
    """Write a practice paper or a case paper as pages to print, with marking keys."""
    from polytutor.editions import printed
    from polytutor.editions.exam import deal
    from polytutor.study.saved_papers import printable

    names, folder = names or list(lessons.SLUGS), output or files.first_free(Path(), "printed")
    if any(name.endswith(".ipynb") for name in names):
        if (len(names), versions, questions, seed) != (1, 1, None, None):
            raise InputError("A paper's notebook is printed as it is: give its name, and only -o.")
        print(printed.write_versions(folder, 1, lambda _: printable(_found(Path(names[0])))))
        return
    seed = seed or os.urandom(8).hex()
    if cases.TITLES.keys().isdisjoint(names):
        dealt = deal([*dict.fromkeys(map(lessons.load, names))], questions, seed, by_hand=True)
        make = partial(printed.practice_paper, dealt, seed)
    elif len(names) > 1 or questions is not None:
        raise InputError("A case paper is printed whole and alone: give its name and no other.")
    else:
        make = partial(printed.case_version, names[0], seed)
    print(printed.write_versions(folder, versions, make))


@app.command()
def build(
    check: Annotated[bool, typer.Option("--check", help="Only say what is out of date.")] = False,
) -> None:
    """Regenerate notebooks/ from the lesson sources (for developers)."""
    from polytutor.editions.cells import file_text
    from polytutor.editions.practice import workbook_files

    folder = Path("notebooks")
    fresh = {folder / name: files.with_checksum(make()) for name, make in workbook_files().items()}
    stale = [
        path
        for path, book in fresh.items()
        if not path.exists() or path.read_text(encoding="utf-8") != file_text(book)
    ]
    if check and stale:
        raise InputError(f"Out of date: {', '.join(map(str, stale))}. Run `polytutor build`.")
    for path in stale:
        if path.exists() and '"execution_count": 1' in path.read_text(encoding="utf-8"):
            raise InputError(f"{path} has been worked in. Move it or delete it, and build again.")
    for path in stale:
        path.unlink(missing_ok=True)
        files.save_new(path, fresh[path])
    print(f"{folder}/ is up to date.")


def _workbook_here() -> Path:
    """The current folder or, if `start` was run from it, the workbook that it made."""
    outside = not files.is_workbook(Path()) and files.is_workbook(USUAL_FOLDER)
    return USUAL_FOLDER if outside else Path()


def _found(path: Path) -> Path:
    """A path that exists, from the current folder or else from the workbook beside it."""
    for candidate in (path, _workbook_here() / path):
        if candidate.exists():
            return candidate
    raise InputError(f"There is no file or folder {path}.")


def _announce(paper: Path) -> None:
    print(f"Wrote {paper}. Open it in JupyterLab; its last cell marks it.")


def _print_marks(result: dict[str, Any]) -> None:
    from polytutor.study.feedback import print_safely

    total = f"{result['notebook']}: {result['score']:g} of {result['max_score']} marks"
    body = ["", textwrap.indent(result["feedback"], "  "), ""] if result["feedback"] else []
    print_safely("\n".join([total if body else f"{total} (not started)", *body, *result["notes"]]))


def main() -> None:
    """Run the command line."""
    if sys.argv[1:2] != ["start"]:  # whose kernels choose for themselves
        os.environ["MPLBACKEND"] = "agg"  # posing a question may draw, and must open no window
    console.run(app)
