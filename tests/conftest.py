import gc
import os
import shutil
import socket
import subprocess
import uuid
from pathlib import Path

import pytest

from editor_agent import cli as command_line
from editor_agent.calls import ledger
from tests import remembered
from tests.batches import sql
from tests.commands import Command
from tests.simulator import Simulator

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin while other tests hold the cores
gc.set_threshold(50_000, 10, 10)  # at the default, the libraries' objects are searched for garbage again and again

ROOT = Path(__file__).parent.parent
SETTINGS = (
    "DEEPSEEK_",
    "OPENAI_",
    "OPENROUTER_",
    "OLLAMA_",
    "DASHSCOPE_",
    "QWEN_",
    "ZHIPUAI_",
    "ZAI_",
    "GLM_",
    "GEMINI_",
    "ANTHROPIC_",
    "TAVILY_",
    "BOCHA_",
    "SEARXNG_",
    "SERPER_",
    "WIKIPEDIA_",
    "WORDPRESS_",
    "WECHAT_",
    "EDITOR_",
    "LANGSMITH_",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One soak trial restarts PostgreSQL, so `make soak` runs those that use it one after another."""
    for item in items:
        if "url" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("postgres"))


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"CI may skip nothing: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def shared_folder(tmp_path_factory, worker_id):
    """One for the whole run, whatever the number of workers."""
    base = tmp_path_factory.getbasetemp()
    (folder := (base if worker_id == "master" else base.parent) / "shared").mkdir(exist_ok=True)
    os.environ[remembered.FOLDER] = str(folder)
    return folder


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a working directory of its own, none of the developer's settings, and only loopback."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".user"))
    for name in list(os.environ):
        if name.startswith(SETTINGS) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setattr(ledger, "FIRST_BACKOFF", 0.002)
    monkeypatch.setattr(ledger, "MAX_BACKOFF", 0.02)
    resolve = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        if host not in ("localhost", "::1", None) and not str(host).startswith("127."):
            raise socket.gaierror(f"tests may not reach {host}")
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def remembering(monkeypatch):
    remembered.remember(monkeypatch.setattr)


@pytest.fixture
def sim(isolated, remembering, monkeypatch):
    """The simulator, with the environment pointing at it in DeepSeek's manner."""
    with Simulator(speed=200) as simulator:
        for name, value in (simulator.env() | {"EDITOR_SEARCH_RPS": "1000"}).items():
            monkeypatch.setenv(name, value)
        yield simulator


@pytest.fixture
def flat_price(sim, monkeypatch):
    """DeepSeek's own price changes with the hour, and what a budget buys would change with it."""
    monkeypatch.setenv("EDITOR_MODEL_PRICE", "0.30/1.20")


@pytest.fixture
def url(isolated, monkeypatch):
    """An empty PostgreSQL database, with the environment pointing at it."""
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("no PostgreSQL is running for the tests; .ci/cluster.sh starts one")
    name = f"test_{uuid.uuid4().hex}"
    sql(server, f"CREATE DATABASE {name}")
    monkeypatch.setenv("EDITOR_DATABASE_URL", address := f"{server.rpartition('/')[0]}/{name}")
    yield address
    sql(server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def cli():
    """Runs the real command to its end."""

    def run(*arguments, input="", **options):
        process = Command(*arguments, **options)
        output, errors = process.communicate(input, timeout=300)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    return run


@pytest.fixture
def cli_here(capsys):
    """As `cli`, but in the test's own process, which has to load a slow library only once."""

    def run(*arguments):
        capsys.readouterr()
        status = command_line.run(list(map(str, arguments)))
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run


@pytest.fixture
def data():
    """The labelled evaluation data, which is not part of the project."""
    folder = ROOT / (os.environ.get("DATA") or "../shared/data")
    if not (folder / "claims.jsonl").exists():
        pytest.skip("the evaluation data is missing; name its folder in DATA")
    return folder


@pytest.fixture(scope="session")
def chromium():
    """The headless shell has no window to build for each test, and takes half the time."""
    if not (program := shutil.which("chromium-headless-shell") or shutil.which("chromium")):
        pytest.skip("Chromium is missing")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browser(chromium):
    """A page that a test left open would go on using the processor."""
    yield chromium
    for context in chromium.contexts:
        context.close()
