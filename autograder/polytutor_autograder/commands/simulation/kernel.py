"""Running simulated students' notebooks in a real kernel, so that they hold outputs and records."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from polytutor.editions.cells import Cell, Notebook

_SECONDS = 120
# A reset collects garbage, which is slow unless the libraries' objects are frozen out of it.
_FORGET = "import gc; gc.freeze(); get_ipython().reset()"
_OUTPUTS = ("stream", "display_data", "execute_result", "error")


class Kernel:
    """One kernel that serves many notebooks, since starting it takes longer than running one."""

    def __init__(self, client: BlockingKernelClient) -> None:
        self.client = client

    def run_all(self, notebook: Notebook) -> Notebook:
        """Forget all variables, run each code cell in turn, and return the notebook."""
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        self.run({"source": _FORGET}, *code)
        return notebook

    def run(self, *cells: Cell) -> None:
        """Run cells, and put what each shows in its `outputs`."""
        waiting = {}
        for cell in cells:
            cell["outputs"] = []
            request = self.client.execute(cell["source"], allow_stdin=False, stop_on_error=False)
            waiting[request] = cell
        while waiting:
            message = self.client.get_iopub_msg(timeout=_SECONDS)
            kind, content = message["msg_type"], message["content"]
            if (request := message["parent_header"].get("msg_id")) not in waiting:
                continue
            if kind in _OUTPUTS:
                content.pop("transient", None)
                waiting[request]["outputs"].append({"output_type": kind, **content})
            elif kind == "execute_input":
                waiting[request]["execution_count"] = content["execution_count"]
            elif content.get("execution_state") == "idle":
                self.client.get_shell_msg(timeout=_SECONDS)
                del waiting[request]


@contextmanager
def running_kernel(**options: Any) -> Iterator[Kernel]:
    """A kernel of this Python, started with these options of `subprocess.Popen`."""
    # With no folders to search, the kernel is this Python's, whatever others are registered.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    options.setdefault("env", {k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
    # On Windows zmq warns of a thread that it starts, which is nothing to a user.
    warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)
    manager.start_kernel(
        extra_arguments=["--HistoryManager.enabled=False"],
        stdout=DEVNULL,
        stderr=DEVNULL,
        **options,
    )
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(_SECONDS)
        yield Kernel(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
