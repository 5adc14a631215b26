"""Whole processes, measured from outside, against a simulator in a process of its own."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "editor_agent"]


@dataclass
class Measured:
    start: float
    wall: float
    cpu: float
    megabytes: float
    log: list  # the requests that it made

    def count(self, kind):
        return sum(request["kind"] == kind for request in self.log)

    @property
    def tokens(self):
        """In, in outside cached prefixes, and out."""
        tokens_in, cached, out = (sum(request["tokens"][i] for request in self.log) for i in range(3))
        return tokens_in, tokens_in - cached, out


@contextmanager
def simulator(speed=1, pace="deepseek", limit=""):
    """Gives the environment that points at it. `limit` is an option of its account. One drafted sentence in ten
    needs repair."""
    command = [sys.executable, "-m", "tests.simulator", "--port=0", f"--speed={speed}", "--plant=0.1"]
    command += [f"--pace={pace}", *limit.split()]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            env = dict(setting.split("=", 1) for setting in process.stdout.readline().split())
            yield env | {"OPENAI_BASE_URL": env["DEEPSEEK_BASE_URL"], "OPENAI_API_KEY": "any", "EDITOR_MODEL": pace}
        finally:
            process.terminate()


def measure(command, env, folder):
    """It sees `env` and none of the caller's keys."""
    kept = {
        name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "HF_HOME", "TIKTOKEN_CACHE_DIR")
    }
    Path(folder).mkdir(exist_ok=True)
    with Path(folder, "log").open("w+", encoding="utf-8") as log:
        start = time.time()
        process = subprocess.Popen(list(map(str, command)), env=kept | env, cwd=folder, stdout=log, stderr=log)
        helpers = {}
        threading.Thread(target=_watch_children, args=[psutil.Process(process.pid), helpers], daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.time() - start, status
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()[-2000:]}")
    made = requests.get(env["SERPER_BASE_URL"] + "/log", timeout=60).json() if env else []
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu = usage.ru_utime + usage.ru_stime
    for seconds, most in helpers.values():
        cpu, megabytes = cpu + seconds, megabytes + most
    return Measured(start, wall, cpu, megabytes, made)


def _watch_children(process, helpers):
    """The system counts only those that are waited for. This notes the page reader's CPU time, and the most memory
    that it does not share with its parent."""
    with suppress(psutil.Error):
        while process.status() != psutil.STATUS_ZOMBIE:
            for child in process.children(recursive=True):
                with suppress(psutil.Error):
                    if "helper.serve()" in " ".join(child.cmdline()):
                        _, most = helpers.get(child.pid, (0, 0))
                        helpers[child.pid] = sum(child.cpu_times()[:2]), max(most, child.memory_full_info().uss / 2**20)
            time.sleep(0.5)
