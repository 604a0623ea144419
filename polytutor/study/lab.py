"""Opening a workbook folder in JupyterLab."""

import os
import sysconfig
from pathlib import Path

# nbgrader is switched off: its Validate button would call an untouched lesson a success.
_SETTINGS = Path(__file__).parent / "lab_settings"
_NBGRADER = ["formgrader", "validate_assignment", "assignment_list", "course_list"]


def open_lab(folder: Path, notebook: str) -> None:
    """Serve the folder to this machine only, behind Jupyter's token, until Ctrl+C."""
    from jupyterlab.labapp import LabApp
    from zmq import has

    os.environ.setdefault("PYTHONSTARTUP", str(Path(__file__).with_name("kernel_startup.py")))
    # A terminal opened in JupyterLab starts in the server's folder, and has its PATH.
    os.chdir(folder)
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # Left to itself Jupyter may start a login shell, which sets PATH anew.
    terminal = {} if os.name == "nt" else {"shell_command": [os.environ.get("SHELL") or "sh"]}
    LabApp.launch_instance(
        [
            "--ip=127.0.0.1",
            "--allow-root",
            f"--ServerApp.root_dir={Path.cwd()}",
            f"--ServerApp.terminado_settings={terminal}",
            f"--LabApp.default_url=/lab/tree/{notebook}",
            f"--LabApp.app_settings_dir={_SETTINGS}",
            *(
                f"--ServerApp.jpserver_extensions=nbgrader.server_extensions.{name}=False"
                for name in _NBGRADER
            ),
            # Without this, each kernel prints an alarming warning in the student's terminal.
            "--MappingKernelManager.transport_encryption="
            + ("auto" if has("curve") else "disabled"),
            # Jupyter's link is logged at every level; the rest is noise to a student.
            "--log-level=ERROR",
            "--LabApp.log_level=ERROR",
        ]
    )
