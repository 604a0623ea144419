"""Recognising downloads, and filing them without losing or changing anything."""

import os
import re
import stat
import unicodedata
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor_autograder.course.ledger import read_ledger
from polytutor_autograder.course.people import safe_id
from polytutor_autograder.gradebook.students import known_people
from polytutor_autograder.importing import download, import_work
from polytutor_autograder.importing.download import stored_names
from polytutor_autograder.importing.lms import read_class_list
from tests.autograder.helpers import command, worked
from tests.autograder.lms.downloads import (
    MOODLE_SHEET,
    PDF,
    blackboard_attempt,
    snapshot,
    write_folder,
    write_zip,
    zip_bytes,
)

A, B, C = (b'{"cells": [{"source": "%s"}]}' % letter for letter in (b"a", b"b", b"c"))
SEPTEMBER = (2026, 9, 30, 9, 0, 0)


def filed(course, name="hw1"):
    return {
        student: {
            path.name: path.read_bytes() for path in course.submitted(student, name).iterdir()
        }
        for student in course.submitters(name)
    }


def notebooks(course):
    return {student: files.get("hw1.ipynb") for student, files in filed(course).items()}


def earlier(course, student):
    return {path.read_bytes() for path in course.attempts(student, "hw1").rglob("*.ipynb")}


def outcomes(done):
    return Counter(one.outcome for one in done.filed)


def bring(course, files, **options):
    date = options.pop("date", (2026, 10, 2, 9, 0, 0))
    path = write_zip(course.root.parent / "download.zip", files, date)
    return import_work(course, "hw1", path, **options)


LAYOUTS = {
    "canvas": (
        {"garcíajosé_101_9001_hw1.ipynb": A, "अनिता_LATE_102_9002_my_hw_1_2 (1).ipynb": B},
        ("Canvas", "101", "102"),
    ),
    "canvas, numbers beside the ids": (
        {"student_2_101_9001_hw1.ipynb": A, "li_102_9002_20261234_hw1.ipynb": B},
        ("Canvas", "101", "102"),
    ),
    "canvas, anonymous": (
        {"anon_Ab3xZ_9001_hw1.ipynb": A, "LATE_anon_q7Rt2_9002_hw1.ipynb": B},
        ("Canvas", "anon_Ab3xZ", "anon_q7Rt2"),
    ),
    **{
        f"moodle, file{joint}": (
            {
                f"José García_7_assignsubmission_file{joint}hw_1_2_x.ipynb": A,
                f"明 李_8_assignsubmission_file{joint}hw1.ipynb": B,
            },
            ("Moodle", "josé-garcía-7", "明-李-8"),
        )
        for joint in ("/", "_/", "_")
    },
    "blackboard, no receipts": (
        {
            "hw_1_2026_j_doe_attempt_2026-10-01-14-22-05_hw1.ipynb": A,
            "hw_1_2026_123_Versuch_2026-10-01-14-22-05_hw1.ipynb": B,
        },
        ("Blackboard", "j_doe", "123"),
    ),
    "folders": ({"ana/work.ipynb": A, "José/deep/hw1.ipynb": B}, ("Plain folder", "ana", "José")),
    "files": ({"hw1_ana.ipynb": A, "bo (1).ipynb": B}, ("Plain folder", "ana", "bo")),
    "folders beside a stray file": (
        {"read me.pdf": PDF, "class/ana/hw1.ipynb": A, "class/bo/hw1.ipynb": B},
        ("Plain folder", "ana", "bo"),
    ),
    "a zip in a zip": (
        {"submissions.zip": zip_bytes({"a_101_9001_x.ipynb": A, "b_102_9002_x.ipynb": B})},
        ("Canvas", "101", "102"),
    ),
    "files with dates": (
        {"ana_2026_10_x.ipynb": A, "bo_2026_10_x.ipynb": B},
        ("Plain folder", "ana_2026_10_x", "bo_2026_10_x"),
    ),
    "zips": (
        {"ana.zip": zip_bytes({"x/hw1.ipynb": A}), "bo.zip": zip_bytes({"hw1.ipynb": B})},
        ("Plain folder", "ana", "bo"),
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_recognised_zipped_unzipped_and_wrapped(course, tmp_path, layout):
    files, (system, first, second) = LAYOUTS[layout]
    from_a_mac = {unicodedata.normalize("NFD", f"work/{name}"): files[name] for name in files}
    from_a_mac |= {"__MACOSX/work/._hw1.ipynb": b"", "work/.ipynb_checkpoints/hw1.ipynb": C}
    assert bring(course, files).system.name == system
    assert notebooks(course) == {first: A, second: B}
    before = snapshot(course.root)
    for path in [write_folder(tmp_path / "in", files), write_zip(tmp_path / "z.zip", from_a_mac)]:
        assert outcomes(import_work(course, "hw1", path)) == {"unchanged": 2}
        assert snapshot(course.root) == before


@pytest.mark.parametrize(
    "name", ["ana/hw1.ipynb", "ana/x.ipynb", "ana/hw1/hw1.ipynb", "in/ana/x.ipynb", "hw1/ana.ipynb"]
)
def test_a_single_student_is_not_taken_for_a_wrapping_folder(course, name):
    bring(course, {name: A})
    assert notebooks(course) == {"ana": A}


def test_one_emailed_notebook_goes_to_the_student_it_names(course, tmp_path):
    bring(course, {"doejane_101_9001_hw1.ipynb": A})
    import_work(course, "hw1", write_folder(tmp_path, {"101.ipynb": B}) / "101.ipynb", force=True)
    assert notebooks(course) == {"101": B}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_a_zip_without_the_utf8_flag(course, tmp_path, encoding):
    name = "José".encode(encoding)
    stand_in = b"Q" * len(name)
    path = tmp_path / "old.zip"
    path.write_bytes(zip_bytes({f"{stand_in.decode()}/hw1.ipynb": A}).replace(stand_in, name))
    import_work(course, "hw1", path)
    assert notebooks(course) == {"José": A}


VERSIONS = {
    "canvas": ("101", {"doe_101_9001_hw1.ipynb": A}, {"doe_101_9050_hw1-1.ipynb": B}),
    "moodle": (
        "jo-doe-7",
        {"Jo Doe_7_assignsubmission_file/hw1.ipynb": A},
        {"Jo Doe_7_assignsubmission_file/hw1.ipynb": B},
    ),
    "blackboard": (
        "jdoe",
        blackboard_attempt("Jo Doe", "jdoe", "2026-09-29-10-00-00", {"hw1.ipynb": A}),
        blackboard_attempt("Jo Doe", "jdoe", "2026-10-01-10-00-00", {"hw1.ipynb": B}),
    ),
    "folder": ("jo", {"jo/hw1.ipynb": A}, {"jo/hw1.ipynb": B}),
}


@pytest.mark.parametrize("system", VERSIONS)
@pytest.mark.parametrize("old_first", [True, False])
def test_the_latest_attempt_counts_in_either_order_of_import(course, system, old_first):
    student, old, new = VERSIONS[system]
    downloads = [(old, SEPTEMBER), (new, (2026, 10, 2, 9, 0, 0))][:: 1 if old_first else -1]
    for files, date in downloads * 2:
        bring(course, files, date=date)
    assert notebooks(course) == {student: B}
    assert earlier(course, student) == {A}
    assert len(list(course.attempts(student, "hw1").iterdir())) == 1


def test_an_old_zip_unpacked_today_rolls_nobody_back_unless_forced(course, tmp_path):
    student, old, new = VERSIONS["moodle"]
    bring(course, old, date=SEPTEMBER)
    bring(course, new)
    folder = write_folder(tmp_path / "in", old)
    assert "--force" in command("import", "hw1", folder)
    assert notebooks(course) == {student: B}
    command("import", "hw1", folder, "--force")
    assert notebooks(course) == {student: A}
    assert B in earlier(course, student)


def test_a_student_may_go_back_to_an_earlier_file(course):
    downloads = [
        {"jo/hw1.ipynb": work, "jo/timestamp.txt": b"2026-10-01 %d:00:00 UTC" % hour}
        for hour, work in [(13, A), (14, B), (15, A)]
    ]
    for files in [*downloads, *downloads[:2]]:
        bring(course, files)
    assert filed(course) == {"jo": {"hw1.ipynb": A, "timestamp.txt": b"2026-10-01 15:00:00 UTC"}}
    assert len(read_ledger(course, "hw1")["jo"]) == 3


def test_work_collected_by_nbgrader_is_kept_and_not_replaced_by_older_work(course):
    stamp = b"2026-10-01 20:00:00.5 UTC"
    write_folder(course.submitted("jdoe", "hw1"), {"hw1.ipynb": C, "timestamp.txt": stamp})
    bring(course, VERSIONS["blackboard"][2])
    assert (notebooks(course), earlier(course, "jdoe")) == ({"jdoe": C}, {B})
    bring(course, blackboard_attempt("Jo Doe", "jdoe", "2026-10-01-17-00-00", {"x.ipynb": A}))
    assert (notebooks(course), earlier(course, "jdoe")) == ({"jdoe": A}, {B, C})


def test_a_blank_copy_uploaded_after_the_worked_one_does_not_replace_it(course):
    hw1 = course.assignment("hw1")
    done, blank = (nbformat.writes(worked(hw1, solve)).encode() for solve in (None, []))
    bring(course, {"doe_101_9001_hw1.ipynb": done, "doe_101_9002_hw1-1.ipynb": blank})
    assert filed(course) == {"101": {"hw1.ipynb": done, "hw1-1.ipynb": blank}}


def test_every_file_that_is_not_graded_is_listed_with_a_reason(course):
    own_zip = zip_bytes({"hw/hw1.ipynb": A, "hw/.DS_Store": b"", "timestamp.txt": b"2020-01-01"})
    done = bring(
        course,
        {
            "ana_101_9001_work.zip": own_zip,
            "bo_102_9002_hw1.ipynb": A,
            "bo_102_9003_hw1-1.ipynb": B,
            "cy_103_9004_scan.pdf": PDF,
            "di_104_9005_bad.zip": zip_bytes({"../../hw1.ipynb": C}),
            "ed_105_text.html": b"<p>See my email</p>",
            "syllabus.pdf": PDF,
        },
    )
    assert {file: reason.split()[:3] for file, reason in done.unused.items()} == {
        "ana_101_9001_work.zip/hw/.DS_Store": ["a", "hidden", "file,"],
        "ana_101_9001_work.zip/timestamp.txt": ["not", "a", "notebook;"],
        "bo_102_9002_hw1.ipynb": ["an", "earlier", "attempt,"],
        "cy_103_9004_scan.pdf": ["not", "a", "notebook;"],
        "di_104_9005_bad.zip": ["kept", "unopened:", "it"],
        "ed_105_text.html": ["not", "a", "notebook;"],
        "syllabus.pdf": ["its", "name", "or"],
    }
    assert notebooks(course) == {"101": A, "102": B, "103": None, "104": None, "105": None}
    assert "timestamp.txt" not in filed(course)["101"]


def test_a_copy_of_nbgraders_submitted_folder_keeps_its_times(course):
    files = {"ana/hw1/hw1.ipynb": A, "ana/hw1/timestamp.txt": b"2026-10-01 23:59:00 -0400\n"}
    bring(course, files | {"bo/hw0/hw0.ipynb": B, "bo/hw0/timestamp.txt": b"2026-09-01 10:00"})
    assert filed(course) == {"ana": {"hw1.ipynb": A, "timestamp.txt": b"2026-10-02 03:59:00 UTC"}}


def test_students_whose_folders_would_collide_stay_apart(course):
    bring(course, {"Ana/x.ipynb": A, "ana/x.ipynb": B, "a*b/x.ipynb": C, "a?b/x.ipynb": A})
    assert notebooks(course) == {"Ana": A, "ana-2": B, "a_b": C, "a_b-2": A}


def test_a_namesake_in_a_later_download_is_another_student(course):
    bring(course, {"Sam Smith_7_assignsubmission_file/x.ipynb": A})
    bring(course, {"Sam Smith_8_assignsubmission_file/x.ipynb": B})
    assert notebooks(course) == {"sam-smith-7": A, "sam-smith-8": B}


def test_a_moodle_student_keeps_their_id_though_each_assignment_numbers_them_anew(course, tmp_path):
    bring(course, {"Jo Doe_7_assignsubmission_file/x.ipynb": A})
    command("assign", "hw2", "t-number")
    path = write_zip(tmp_path / "hw2.zip", {"Jo Doe_52_assignsubmission_file/x.ipynb": B})
    import_work(course, "hw2", path)
    assert list(known_people(course)) == course.submitters("hw2") == ["jo-doe-7"]


def worksheet(tmp_path, text=MOODLE_SHEET):
    path = tmp_path / "worksheet.csv"
    path.write_text(text.format(points="10"), encoding="utf-8")
    return path


def test_a_zone_alone_settles_the_times_of_an_earlier_import(course, tmp_path):
    path = write_zip(tmp_path / "z.zip", {"José García_101_assignsubmission_file/x.ipynb": A})
    command("import", "hw1", path, "--roster", worksheet(tmp_path))
    command("import", "hw1", path, "--zone", "America/New_York")
    assert filed(course)["josé-garcía-101"]["timestamp.txt"] == b"2026-10-01 18:22:00 UTC"


def test_a_time_that_cannot_be_read_is_not_blamed_on_the_zone(course, tmp_path):
    command("assign", "hw1", "--due", "2026-10-01 12:00 Paris")
    sheet = worksheet(tmp_path, MOODLE_SHEET.replace("Thursday, 1 October", "jeudi 1 octobre"))
    path = write_zip(tmp_path / "z.zip", {"José García_101_assignsubmission_file/x.ipynb": A})
    said = command("import", "hw1", path, "--roster", sheet, "--zone", "Paris")
    assert "in English" in said and "--zone" not in said


def test_another_assignments_download_is_refused_but_one_wrong_notebook_is_not(course):
    command("assign", "hw2", "t-number")
    ours, other = (nbformat.writes(worked(course.assignment(n))).encode() for n in ("hw1", "hw2"))
    files = {"ana.ipynb": ours, "bo.ipynb": other, "cy.ipynb": other}
    before = snapshot(course.root)
    with pytest.raises(ValueError, match="for the assignment 'hw2', not hw1"):
        bring(course, files)
    assert snapshot(course.root) == before
    assert outcomes(bring(course, files | {"cy.ipynb": ours})) == {"new": 3}
    assert outcomes(bring(course, files, force=True)) == {"unchanged": 2, "resubmitted": 1}


def test_another_assignments_worksheet_is_refused(course, tmp_path):
    files = {"José García_201_assignsubmission_file/x.ipynb": A}
    bring(course, files)
    before = snapshot(course.root)
    with pytest.raises(ValueError, match="anew for each assignment"):
        bring(course, files, roster=read_class_list(worksheet(tmp_path)))
    assert snapshot(course.root) == before


def test_a_namesake_on_the_roster_is_not_made_a_new_student(course, tmp_path):
    command("roster", worksheet(tmp_path))
    files = {"Sam Smith_204_assignsubmission_file/x.ipynb": A}
    with pytest.raises(ValueError, match=r"sam-smith-103.*sam-smith-104.*--roster"):
        bring(course, files)
    renumbered = worksheet(tmp_path, MOODLE_SHEET.replace("Participant 1", "Participant 2"))
    bring(course, files, roster=read_class_list(renumbered))
    assert notebooks(course) == {"sam-smith-104": A}
    assert len(known_people(course)) == 6


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../outside.ipynb", "leads outside"),
        ("bo/..\\..\\outside.ipynb", "leads outside"),
        ("/absolute/hw1.ipynb", "leads outside"),
        ("C:\\hw1.ipynb", "leads outside"),
        (link("bo/hw1.ipynb"), "a link"),
    ],
)
def test_an_unsafe_zip_is_refused_before_anything_is_written(course, name, cause):
    before = snapshot(course.root)
    with pytest.raises(ValueError, match=cause):
        bring(course, {"ana/hw1.ipynb": A, name: B})
    assert snapshot(course.root) == before


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES", "ALWAYS_ALLOWED_BYTES"])
def test_a_zip_past_a_limit_is_refused(course, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 1)
    with pytest.raises(ValueError, match="limit"):
        bring(course, {"ana/hw1.ipynb": A, "bo/hw1.ipynb": bytes(1_000_000)})
    assert filed(course) == {}


def test_what_is_no_download_is_refused_with_the_cause(course, tmp_path):
    good = zip_bytes({"ana/hw1.ipynb": A, "bo/hw1.ipynb": os.urandom(500)})
    write_folder(tmp_path, {"cut.zip": good[:-40], "bent.zip": good[:300] + b"??" + good[302:]})
    linked = write_folder(tmp_path / "linked", {"ana/hw1.ipynb": A})
    (linked / "bo").symlink_to(course.source("hw1"))
    causes = {
        tmp_path / "cut.zip": "not a zip",
        tmp_path / "bent.zip": "not a zip",
        linked: "bo is a link",
        write_folder(tmp_path / "unnamed", {"hw1.ipynb": A}): "no student's work",
        write_zip(tmp_path / "empty.zip", {}): "no student's work",
        course.root: "holds the course",
    }
    for path, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            import_work(course, "hw1", path)
    assert filed(course) == {}


@given(st.text())
def test_any_text_gives_an_id_that_is_one_visible_folder(text):
    student = safe_id(text)
    assert 0 < len(student.encode(errors="replace")) < 255
    assert student[0] not in ".-=@" and student[-1] not in ". "
    assert not set(student) & set('/\\*?[]+:"\0\n')


PARTS = st.sampled_from(["a", "A", "a.ipynb", "b.ipynb", "timestamp.txt", "nul", "x:y", "z."])


@given(st.lists(st.lists(PARTS, min_size=1, max_size=3).map("/".join), min_size=1, max_size=6))
def test_every_file_gets_a_place_of_its_own_on_any_system(paths):
    names = [name.casefold() for name in stored_names(paths, "hw1")]
    folders = {str(folder) for name in names for folder in PurePosixPath(name).parents}
    assert len(set(names)) == len(paths) and not {*names} & {*folders, "timestamp.txt"}
    assert not any(re.search(r"(^|/)nul($|[/.])|:|\.($|/)", name) for name in names)


def test_imports_that_overlap_lose_nobody(course, tmp_path):
    parts = [[str(100 * part + n) for n in range(20)] for part in range(1, 5)]
    zips = [
        write_zip(tmp_path / f"{ids[0]}.zip", {f"s{id}_{id}_9{id}_hw1.ipynb": A for id in ids})
        for ids in parts
    ]
    with ThreadPoolExecutor(len(zips)) as pool:
        list(pool.map(lambda path: import_work(course, "hw1", path), zips))
    everyone = {id for ids in parts for id in ids}
    assert {*read_ledger(course, "hw1")} == everyone
    assert {student for student, who in known_people(course).items() if who.keys} == everyone
