"""Zips and sheets for a made-up class, laid out as each system lays them out."""

import csv
import io
import zipfile

from tests.autograder.helpers import command

PDF = b"%PDF-1.7 a scan of handwritten work"
NEW_YORK = "America/New_York"
OCTOBER = (2026, 10, 2, 9, 0, 0)

CANVAS_SHEET = (
    "Student,ID,SIS User ID,SIS Login ID,Section,hw10 (4240),hw1 (4242),Current Score\n"
    ",,,,,,Manual Posting,\n"
    "    Points Possible,,,,,5.00,{points},(read only)\n"
    '"García, José",101,S001,jgarcia,A,4.50,,90.00\n'
    '"李, 明",102,S002,mli,A,,,\n'
    '"Smith, Sam",103,S003,ssmith,"A and B",3.00,,60.00\n'
    '"Smith, Sam",104,S004,ssmith2,B,,,\n'
    '"Okafor, Ada",105,S005,aokafor,B,,,\n'
    '"Novák, Petr",106,S006,pnovak,B,,,\n'
    '"Student, Test",999,,0123456789abcdef0123456789abcdef01234567,B,,,\n'
)

MOODLE_SHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade",'
    '"Grade can be changed","Last modified (submission)","Last modified (grade)",'
    '"Feedback comments"\n'
    '"Participant 101","José García",jgarcia@example.org,Submitted,,{points},Yes,'
    '"Thursday, 1 October 2026, 2:22 PM",-,\n'
    '"Participant 102","明 李",mli@example.org,Submitted,,{points},Yes,'
    '"Friday, 2 October 2026, 12:05 AM",-,\n'
    '"Participant 103","Sam Smith",ssmith@example.org,Submitted,,{points},Yes,'
    '"Thursday, 1 October 2026, 11:58 PM",-,"Said ""hello"",\nover two lines"\n'
    '"Participant 104","Sam Smith",ssmith2@example.org,Submitted,,{points},Yes,'
    '"Wednesday, 30 September 2026, 9:00 AM",-,\n'
    '"Participant 105","Ada Okafor",aokafor@example.org,Submitted,,{points},Yes,'
    '"Wednesday, 30 September 2026, 9:10 AM",-,\n'
    '"Participant 106","Petr Novák",pnovak@example.org,"No submission",,{points},Yes,-,-,\n'
)

BLACKBOARD_SHEET = (
    '\ufeff"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t'
    '"Homework 1 [Total Pts: {points} Score] |4242"\t"Quiz 1 [Total Pts: 5 Score] |4243"\r\n'
    '"García"\t"José"\t"jgarcia"\t"S001"\t"2026-10-01 14:22:05"\t"Yes"\t"Needs Grading"\t"4.00"\r\n'
    '"李"\t"明"\t"m_li"\t"S002"\t""\t"Yes"\t"Needs Grading"\t""\r\n'
    '"Smith"\t"Sam"\t"ssmith"\t"S003"\t""\t"Yes"\t"Needs Grading"\t""\r\n'
    '"Smith"\t"Sam"\t"ssmith2"\t"S004"\t""\t"Yes"\t"Needs Grading"\t""\r\n'
    '"Okafor"\t"Ada"\t"aokafor"\t"S005"\t""\t"Yes"\t"Needs Grading"\t""\r\n'
    '"Novák"\t"Petr"\t"pnovak"\t"S006"\t""\t"Yes"\t""\t""\r\n'
)


def zip_bytes(files, date=OCTOBER):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, date)
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_zip(path, files, date=OCTOBER):
    path.write_bytes(zip_bytes(files, date))
    return path


def write_folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def blackboard_attempt(name, username, time, files, zone="EDT"):
    head = f"Homework_1_{username}_attempt_{time}"
    receipt = (
        f"Name: {name} ({username})\nAssignment: Homework_1\n"
        f"Date Submitted: Thursday, October 1, 2026 2:22:05 PM {zone}\n"
        "Current Grade: Needs Grading\n"
    )
    return {f"{head}.txt": receipt.encode()} | {f"{head}_{n}": data for n, data in files.items()}


def rows_of(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def filled(work, sheet, encoding="utf-8"):
    """What grading and exporting print, the filled sheet, and the plain export by student."""
    path = work.folder / "sheet.csv"
    path.write_bytes(sheet.encode(encoding))
    command("grade", "hw1", "--jobs", "1")
    said = command("export", "hw1", "-o", work.folder / "out.csv", "--into", path)
    assert path.read_bytes() == sheet.encode(encoding)
    command("export", "hw1", "-o", work.folder / "plain.csv")
    plain = rows_of((work.folder / "plain.csv").read_text(encoding="utf-8"))
    text = (work.folder / "out.csv").read_bytes().decode(encoding)
    return said, text, {student: rest for student, *rest in plain[1:]}


def marks_in(text, sheet, column, separator=","):
    """A column of the filled sheet, having checked that all others are as they were."""
    before, after = rows_of(sheet, separator), rows_of(text, separator)
    assert [row[:column] + row[column + 1 :] for row in after] == [
        row[:column] + row[column + 1 :] for row in before
    ]
    return [row[column] for row in after[1:]]


def feedback_files(work):
    command("export", "hw1", "-o", work.folder / "feedback.zip")
    with zipfile.ZipFile(work.folder / "feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def snapshot(folder):
    """Every file's bytes, and every folder, under a folder."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
