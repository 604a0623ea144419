"""Opening a workbook folder in JupyterLab."""

from pathlib import Path


def open_lab(folder: Path, notebook: str) -> None:
    """Serve the folder to this machine only, behind Jupyter's token, until Ctrl+C."""
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        [
            "--ip=127.0.0.1",
            "--allow-root",
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--LabApp.default_url=/lab/tree/{notebook}",
            # Jupyter's link is logged at every level; the rest is noise to a student.
            "--log-level=ERROR",
        ]
    )
