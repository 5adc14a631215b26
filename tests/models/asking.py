"""What the tests of providers share."""

from pathlib import Path

import pytest
from langchain_core.messages import HumanMessage

from editor_agent.assignment import assign
from editor_agent.models.chat import Model
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder
from tests.simulator import Reply

PROVIDERS = ["deepseek", "openai", "openrouter", "qwen", "glm", "gemini", "anthropic", "ollama"]
RESPONSES = "openai:gpt-6.1-terra"
HELLO = [HumanMessage("Hello")]


@pytest.fixture(autouse=True)
def every_provider(sim, monkeypatch):
    """Each has a key and a path of its own."""
    for name in PROVIDERS:
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", f"{sim.url}/{name}/v1")
        monkeypatch.setenv(f"{name.upper()}_API_KEY", f"{name}-secret")
    monkeypatch.delenv("OLLAMA_API_KEY")


def model(name="deepseek"):
    settings, outputs = Settings.load(model=name), OutputFolder(Path("output"))
    ledger = Workspace(settings, outputs).job(assign("trial")).ledger
    return Model(settings, "en", ledger, ledger.report)


def ask(name="deepseek"):
    return model(name).ask("trial", HELLO, str, 50)


def first(sim, *replies, step="trial"):
    waiting = list(replies)
    sim.script = lambda request: waiting.pop(0) if waiting and request.step == step else None


def error(status, message, **fields):
    return Reply({"error": {"message": message, **fields}}, status)
