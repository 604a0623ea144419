"""A real kernel, used as JupyterLab uses it: cells with ids, and widgets to read and press."""

import os
import subprocess

import psutil
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager


class Kernel:
    def __init__(self, folder):
        self._manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        self._manager.start_kernel(cwd=str(folder), env=environment, stderr=subprocess.DEVNULL)
        self._client = self._manager.client()
        self._client.start_channels()
        self._client.wait_for_ready(timeout=120)
        self.widgets = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def run(self, source, cell_id="typed"):
        """The text that a cell shows."""
        return self.run_all([{"id": cell_id, "source": source}])[cell_id]

    def run_all(self, cells):
        """Queue the cells at once, as Run All does; the text that each shows, by its id."""
        options = {"silent": False, "stop_on_error": True}
        sent = {
            cell["id"]: self._send(
                "execute_request", {"code": "".join(cell["source"]), **options}, cellId=cell["id"]
            )
            for cell in cells
            if cell.get("cell_type", "code") == "code"
        }
        return {cell_id: self._until_idle(message) for cell_id, message in sent.items()}

    def cpu_seconds(self):
        return sum(psutil.Process(self._manager.provisioner.pid).cpu_times()[:2])

    def labelled(self, label):
        """The ids of the open widgets whose description starts so, oldest first."""
        return [i for i, s in self.widgets.items() if s.get("description", "").startswith(label)]

    def press(self, label):
        self._tell(self.labelled(label)[-1], method="custom", content={"event": "click"})

    def set(self, widget, **state):
        self._tell(widget, method="update", state=state, buffer_paths=[])

    def wait_for(self, text):
        """Read on until a page shows this text, which the kernel writes in its own time."""
        while text not in self.pages:
            self._receive([])

    @property
    def pages(self):
        """The Markdown on all the open widgets."""
        outputs = [each for state in self.widgets.values() for each in state.get("outputs", [])]
        return "\n".join(output["data"]["text/markdown"] for output in outputs)

    def _tell(self, widget, **data):
        shown = self._until_idle(self._send("comm_msg", {"comm_id": widget, "data": data}))
        assert "Error" not in shown, shown

    def _send(self, kind, content, **metadata):
        message = self._client.session.msg(kind, content, metadata=metadata)
        self._client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def _until_idle(self, sent):
        shown = []
        while True:
            message = self._receive(shown)
            idle = message["content"].get("execution_state") == "idle"
            if idle and message["parent_header"].get("msg_id") == sent:
                return "\n".join(shown)

    def _receive(self, shown):
        message = self._client.get_iopub_msg(timeout=120)
        kind, content = message["msg_type"], message["content"]
        if kind in ("comm_open", "comm_msg"):
            state = content["data"].get("state", {})
            self.widgets.setdefault(content["comm_id"], {}).update(state)
        elif kind == "comm_close":
            self.widgets.pop(content["comm_id"], None)
        elif kind in ("display_data", "execute_result"):
            shown.append(content["data"]["text/plain"])
        elif kind in ("stream", "error"):
            shown.append(content.get("text") or f"{content['ename']}: {content['evalue']}")
        return message
