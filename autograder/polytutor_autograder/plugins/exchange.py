"""Returning feedback through nbgrader's exchange, in a class where some handed in another way."""

from glob import glob
from pathlib import Path

from nbgrader.exchange.default import ExchangeReleaseFeedback

from polytutor_autograder.course.submission import RECEIPTS


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Passes over, and names, those to whom the exchange has no way of returning anything."""

    def copy_files(self) -> None:
        folders = {Path(page).parent for page in glob(str(Path(self.src_path, "*.html")))}  # noqa: PTH207
        unreachable = sorted(
            folder.parent.name
            for folder in folders
            if not all((folder / receipt).is_file() for receipt in RECEIPTS)
        )
        excluded = self.coursedir.student_id_exclude
        self.coursedir.student_id_exclude = ",".join([excluded, *unreachable])
        try:
            super().copy_files()
        finally:
            self.coursedir.student_id_exclude = excluded
        if unreachable:
            report = self.fail if len(unreachable) == len(folders) else self.log.warning
            report(
                f"No feedback was released to {', '.join(unreachable)}, who did not hand in through "
                "the exchange. Send theirs from feedback/, or zip it for your LMS with "
                f"`polytutor-course export {self.coursedir.assignment_id} --feedback feedback.zip`."
            )
