"""What `batch` and `status` print, and the statuses that they end with."""

import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.batches import BATCH, bill, finding_nothing, folders, listed, whole_articles
from tests.simulator.server import Reply

DOC = Path(__file__).parents[2] / "docs" / "batches.md"


def test_a_run_gives_plain_lines_and_a_table_and_a_failure_gives_status_1(sim, cli):
    bad, _ = listed(2)
    sim.script = finding_nothing(bad)
    done = cli(*BATCH)
    [folder] = folders()
    assert done.returncode == 1
    assert f"{folder.name}: ready" in done.stderr.splitlines()
    assert "\x1b" not in done.stdout + done.stderr
    assert re.search(rf"(?m)^written +[\d,]+ tokens +\$0\.\d+ +{folder.name}$", done.stdout)
    assert "no sources" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("1 failed, 1 written; ")

    report = cli("status")
    assert report.returncode == 0
    assert re.search(r"(?m)^failed .*\n +no sources", report.stdout)
    assert json.loads(cli("status", "--json").stdout)["cost"] == pytest.approx(bill(sim))


def test_quiet_says_nothing_of_a_good_run_or_a_parked_topic_but_names_each_failure(sim, cli):
    bad, _ = listed(2)
    done = cli(*BATCH, "--quiet", "--limit", 1, "--output", "good")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    sim.script = finding_nothing(bad)
    runs = [cli(*BATCH, "--quiet") for _ in range(4)]
    assert [(run.returncode, "no sources" in run.stdout, "parked" in run.stdout) for run in runs[:3]] == [
        (1, True, False),
        (1, True, False),
        (1, True, True),
    ]
    assert "written" not in runs[0].stdout
    assert (runs[3].returncode, runs[3].stdout, runs[3].stderr) == (0, "", "")
    assert "parked" in cli(*BATCH).stdout


def test_an_article_held_for_review_is_named_with_its_reason_even_when_quiet_and_exits_0(sim, cli):
    listed(1)
    sim.sites = sim.sites[:1]
    done = cli(*BATCH, "--quiet")
    [article] = whole_articles()
    assert (done.returncode, article.status) == (0, "needs-review")
    for output in (done.stdout, cli(*BATCH).stdout, cli("status").stdout):
        assert article.slug in output
        assert article.reasons[0] in output


def test_json_is_all_of_standard_output_and_a_stop_gives_the_services_words_without_the_key(sim, cli):
    listed(2)
    sim.script = lambda request: Reply({"message": "Bad key search-key-0123."}, 403) if folders() else None
    done = cli(*BATCH, "--json", "--concurrency", 1)
    report = json.loads(done.stdout)
    written, pending = report["articles"]
    assert done.returncode == 1 and report["stopped"].endswith("(serper answered 403: Bad key ***.)")
    assert f"stopped: {report['stopped']}. The same command" in done.stderr
    assert (written["result"], written["status"], written["folder"]) == (
        "written",
        "ready",
        str(folders()[0].resolve()),
    )
    assert written["cost"] == pytest.approx(bill(sim))
    assert (pending["result"], pending["folder"]) == ("pending", None)


def test_a_row_that_changed_after_its_article_was_written_is_reported_and_costs_nothing(sim, cli):
    cli("batch", "-", input="topic,words\nLisbon trams,300\n")
    sim.log.clear()
    done = cli("batch", "-", input="topic,words\nLisbon trams,500\n")
    assert (done.returncode, sim.log) == (0, [])
    assert "options changed after it was written; --force" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.txt"], "cannot be read"),
        (["bad.csv"], "row 3"),
        (["topics.txt", "--concurrency", "0"], "above 0"),
        (["topics.txt", "--budget", "0"], "above 0"),
        (["topics.txt", "--budget", "nan"], "above 0"),
        (["topics.txt", "--limit", "-1"], "above 0"),
        (["topics.txt", "--every", "hour"], "invalid choice"),
        (["topics.txt", "--output", "topics.txt"], "output folder"),
        (["topics.txt", "--queue"], "EDITOR_DATABASE_URL"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2_before_any_request(sim, cli, arguments, words):
    listed(1)
    Path("bad.csv").write_text("topic,words\nTrams,300\nFerries,many\n")
    done = cli("batch", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), sim.log) == (2, "", 1, [])
    assert words in done.stderr


def test_a_terminal_gets_a_bar_that_counts_articles_and_money(sim):
    listed(2)
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen([sys.executable, "-m", "editor_agent", *BATCH], stderr=terminal, env=env) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    assert process.returncode == 0
    assert re.search(r"2 of 2 articles.* tokens, \$0\.\d+", shown.decode())
    assert shown.rfind(b"\x1b[?25h") > shown.rfind(b"\x1b[?25l")  # the cursor is back


def test_the_docs_crontab_line_works_in_crons_bare_environment(sim, tmp_path):
    [command] = re.findall(r"(?m)^\d+ \d+ \* \* \* (.*)", DOC.read_text("utf-8"))
    assert "%" not in command  # cron would end the command there
    home = tmp_path / "editor-agent"
    (home / ".venv").mkdir(parents=True)
    (home / ".venv" / "bin").symlink_to(Path(sys.executable).parent)
    (home / ".env").write_text("".join(f"{name}={value}\n" for name, value in sim.env().items()))
    (home / "topics.txt").write_text("里斯本的电车\n", "utf-8")
    env = {"HOME": str(tmp_path), "LOGNAME": "editor", "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
    done = subprocess.run(["/bin/sh", "-c", command], env=env, stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert [article.topic for article in whole_articles(home / "output")] == ["里斯本的电车"]
