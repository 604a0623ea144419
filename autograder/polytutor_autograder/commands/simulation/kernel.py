"""Running simulated students' notebooks in a real kernel, so that they hold outputs and records."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from polytutor.editions.cells import Cell, Notebook

_SECONDS = 120
_OUTPUTS = ("stream", "display_data", "execute_result", "error")


class Kernel:
    """One kernel that serves many notebooks, since starting it takes longer than running one."""

    def __init__(self, client: BlockingKernelClient) -> None:
        self.client = client

    def run_all(self, notebook: Notebook) -> Notebook:
        """Forget all variables, run each code cell in turn, and return the notebook."""
        self.run({"source": "get_ipython().reset()"})
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                self.run(cell)
        return notebook

    def run(self, cell: Cell) -> Cell:
        """Run a cell, and put what it shows in its `outputs`."""
        cell["outputs"] = []

        def keep(message: dict[str, Any]) -> None:
            if (kind := message["msg_type"]) in _OUTPUTS:
                message["content"].pop("transient", None)
                cell["outputs"].append({"output_type": kind, **message["content"]})

        reply = self.client.execute_interactive(
            cell["source"],
            allow_stdin=False,
            stop_on_error=False,
            timeout=_SECONDS,
            output_hook=keep,
        )
        cell["execution_count"] = reply["content"]["execution_count"]
        return cell


@contextmanager
def running_kernel(**options: Any) -> Iterator[Kernel]:
    """A kernel of this Python, started with these options of `subprocess.Popen`."""
    # With no folders to search, the kernel is this Python's, whatever others are registered.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    options.setdefault("env", {k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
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
