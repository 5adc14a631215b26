"""The process in which pages are read."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from editor_agent.calls.helper import HelperEnded, in_helper
from editor_agent.calls.threads import all_at_once
from tests.batches import until


def test_each_of_many_threads_gets_its_own_answer():
    texts = [str(number) * 70_000 for number in range(40)]
    assert all_at_once(lambda text: in_helper(str.encode, text), texts) == [text.encode() for text in texts]


def test_an_error_is_raised_where_the_work_was_asked_for():
    with pytest.raises(ValueError, match="harbour"):
        in_helper(int, "harbour")


def test_after_a_crash_the_next_page_is_read_by_a_new_process():
    first = in_helper(os.getpid)
    with pytest.raises(HelperEnded):
        in_helper(os.kill, first, signal.SIGKILL)
    assert in_helper(os.getpid) not in (first, os.getpid())


def test_work_that_runs_past_its_deadline_fails_alone():
    def outcome(number):
        try:
            return in_helper(time.sleep, 600, seconds=0.3) if number == 1 else in_helper(abs, -number)
        except HelperEnded:
            return "ended"

    assert all_at_once(outcome, range(6)) == [0, "ended", 2, 3, 4, 5]


def test_it_runs_no_script_twice_and_ends_in_the_middle_of_work_with_a_parent_that_is_killed():
    Path("script.py").write_text(
        "import os, threading, time\nfrom editor_agent.calls.helper import in_helper\n"
        "print(in_helper(os.getpid), flush=True)\nthreading.Timer(0.3, os.kill, [os.getpid(), 9]).start()\n"
        "in_helper(time.sleep, 600)"
    )
    [helper] = subprocess.run([sys.executable, "script.py"], capture_output=True, timeout=60).stdout.split()
    with suppress(psutil.NoSuchProcess):
        until(lambda: psutil.Process(int(helper)).status() == psutil.STATUS_ZOMBIE)
