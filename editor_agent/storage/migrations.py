"""The run state's versions. A released step is never changed: add one after it.

Whatever must outlive an upgrade is a table row or plain JSON in LangGraph's store. Checkpoints name Python types and
graph nodes, so they hold only work in progress, which replaying its paid calls can bring back.
"""

import copy
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from editor_agent.errors import UsageError
from editor_agent.messages import say

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.store.base import BaseStore

Execute = Callable[[str], list[Any]]


@dataclass(frozen=True)
class Step:
    shared: Sequence[str]  # work in progress, in SQLite or PostgreSQL
    local: Sequence[str] = ()  # the index of an output folder, which stays in that folder's SQLite


TABLES = {
    # State from before there were versions has these tables already.
    1: Step(
        shared=[
            """CREATE TABLE IF NOT EXISTS calls (
                slug TEXT, request TEXT, stage TEXT, reply TEXT, input_tokens INTEGER, cached_tokens INTEGER,
                output_tokens INTEGER, cost DOUBLE PRECISION, started DOUBLE PRECISION, ended DOUBLE PRECISION)""",
            "CREATE INDEX IF NOT EXISTS calls_by_slug ON calls (slug, request)",
            "CREATE TABLE IF NOT EXISTS shared (request TEXT PRIMARY KEY, reply TEXT, expires DOUBLE PRECISION)",
            """CREATE TABLE IF NOT EXISTS unfinished (
                slug TEXT PRIMARY KEY, fingerprint TEXT DEFAULT '', forced INTEGER DEFAULT 0)""",
            """CREATE TABLE IF NOT EXISTS turns (
                service TEXT, seat INTEGER, at DOUBLE PRECISION, PRIMARY KEY (service, seat))""",
            """CREATE TABLE IF NOT EXISTS budgets (
                run TEXT PRIMARY KEY, free DOUBLE PRECISION, held DOUBLE PRECISION, seen DOUBLE PRECISION)""",
            "CREATE TABLE IF NOT EXISTS orders (key TEXT PRIMARY KEY, run TEXT, holder TEXT, answer TEXT)",
        ],
        local=[
            """CREATE TABLE IF NOT EXISTS articles (
                slug TEXT PRIMARY KEY, topic TEXT, series TEXT, fingerprint TEXT, status TEXT, title TEXT DEFAULT '',
                reasons TEXT DEFAULT '[]', failures INTEGER DEFAULT 0, cost DOUBLE PRECISION, date TEXT DEFAULT '',
                assignment TEXT, stamp TEXT DEFAULT '')""",
            "CREATE TABLE IF NOT EXISTS folder (id TEXT)",
        ],
    ),
    2: Step(
        shared=[
            "ALTER TABLE unfinished ADD COLUMN crashes INTEGER DEFAULT 0",
            "ALTER TABLE unfinished ADD COLUMN saved_date TEXT DEFAULT ''",
        ]
    ),
    # From here on, each of an article's `reasons` may be a code with its values. Those from before stay words.
    3: Step(
        shared=[
            """CREATE TABLE paces (
                service TEXT PRIMARY KEY, seats INTEGER, answers INTEGER, stalls INTEGER, resume DOUBLE PRECISION,
                refused DOUBLE PRECISION)""",
            """CREATE TABLE senders (
                service TEXT, process TEXT, sending INTEGER, waiting DOUBLE PRECISION, seen DOUBLE PRECISION,
                PRIMARY KEY (service, process))""",
        ]
    ),
    4: Step(
        shared=[],
        local=[
            "ALTER TABLE articles ADD COLUMN run TEXT DEFAULT ''",
            "ALTER TABLE articles ADD COLUMN stop TEXT DEFAULT ''",
            "CREATE TABLE baselines (slug TEXT PRIMARY KEY, text TEXT)",
            "CREATE TABLE bills (topic TEXT, date TEXT, cost DOUBLE PRECISION, PRIMARY KEY (topic, date))",
            "CREATE TABLE given_up (topic TEXT, cost DOUBLE PRECISION)",
            # Every folder is indexed again, which gives it its bill and baseline. One that cannot be read is known
            # by its slug alone, and only the index has its cost.
            "INSERT INTO bills SELECT slug, date, cost FROM articles WHERE cost IS NOT NULL AND topic = slug",
            "UPDATE articles SET stamp = 'outdated' WHERE stamp <> ''",
        ],
    ),
}


def migrate_tables(execute: Execute, local: bool) -> None:
    """The caller holds one transaction around it, so an upgrade that is cut short has not happened."""
    execute("CREATE TABLE IF NOT EXISTS migrations (number INTEGER PRIMARY KEY)")
    [(version,)] = execute("SELECT coalesce(max(number), 0) FROM migrations")
    for number in _due(version, max(TABLES)):
        statements = list(TABLES[number].shared)
        if local:
            statements += TABLES[number].local
        for statement in statements:
            execute(statement)
        execute(f"INSERT INTO migrations VALUES ({number})")


def _move_conversations(saver: "BaseCheckpointSaver[str]", store: "BaseStore") -> None:
    """0.1.0 kept each article's conversation in checkpoints. It now belongs in the store."""
    from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

    class Fields(JsonPlusSerializer):
        def loads_typed(self, data: tuple[str, bytes]) -> Any:
            try:
                return super().loads_typed(data)
            except (ValueError, NotImplementedError):  # one damaged checkpoint must not hold up the upgrade
                return None

    reader = copy.copy(saver)
    # With none of our types allowed, each comes back as a dictionary of its fields, and is logged as blocked.
    reader.serde = Fields(allowed_msgpack_modules=None)
    logging.getLogger(JsonPlusSerializer.__module__).addHandler(logging.NullHandler())
    threads = {saved.config["configurable"]["thread_id"] for saved in reader.list(None)}
    for thread in threads:
        if not thread.startswith("chat "):
            continue
        if checkpoint := reader.get({"configurable": {"thread_id": thread}}):
            values = checkpoint["channel_values"]
            conversation = {
                "messages": [message.model_dump(mode="json") for message in values.get("messages") or []],
                "lookups": values.get("lookups") or [],
                "answers": values.get("answers") or [],
                "calculations": values.get("calculations") or {},
            }
            store.put(("conversations",), thread.removeprefix("chat "), conversation)
        saver.delete_thread(thread)


MEMORY = {1: _move_conversations}


def migrate_memory(saver: "BaseCheckpointSaver[str]", store: "BaseStore") -> None:
    """LangGraph's two stores share no transaction, so each of these steps is safe to run twice."""
    saved = store.get(("migrations",), "version")
    version = saved.value["number"] if saved else 0
    for number in _due(version, max(MEMORY)):
        MEMORY[number](saver, store)
        store.put(("migrations",), "version", {"number": number})


def _due(version: int, newest: int) -> range:
    if version > newest:
        raise UsageError(say("state-too-new"))
    return range(version + 1, newest + 1)
