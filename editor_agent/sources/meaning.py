"""The user's documents, searched by meaning. Each text is embedded once, whichever article asks."""

import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import apsw  # many builds of Python's own sqlite3 load no extension
import sqlite_vec
from filelock import FileLock
from langchain_openai import OpenAIEmbeddings
from pydantic import SecretStr

from editor_agent.article import Passage, Usage
from editor_agent.assignment import digest
from editor_agent.calls import Call, Payer, within
from editor_agent.errors import BadReply
from editor_agent.language import tokens
from editor_agent.models.client import our_errors
from editor_agent.models.prices import price
from editor_agent.settings import Settings

TEXTS_A_CALL = 64
NEAREST = 50  # passages for each query


@dataclass(frozen=True)
class Meaning:
    settings: Settings
    payer: Payer
    folder: Path

    def nearest(self, queries: list[str], passages: list[Passage]) -> list[list[Passage]]:
        """For each query, the closest first."""
        by_key = {digest(passage.text): passage for passage in passages}
        texts = {key: passage.text for key, passage in by_key.items()} | {digest(query): query for query in queries}
        with self._index() as index:
            known = {key for (key,) in index.execute("SELECT key FROM vectors")}
            missing = [key for key in texts if key not in known]
            for start in range(0, len(missing), TEXTS_A_CALL):
                self._embed(index, {key: texts[key] for key in missing[start : start + TEXTS_A_CALL]})
            index.execute("CREATE TEMP TABLE wanted (key TEXT PRIMARY KEY)")
            index.executemany("INSERT INTO wanted VALUES (?)", [(key,) for key in by_key])
            sql = f"""SELECT key FROM vectors JOIN wanted USING (key)
                      ORDER BY vec_distance_cosine(vector, (SELECT vector FROM vectors WHERE key = ?))
                      LIMIT {NEAREST}"""
            return [[by_key[key] for (key,) in index.execute(sql, [digest(query)])] for query in queries]

    @contextmanager
    def _index(self) -> Iterator[apsw.Connection]:
        path = self.folder / f"vectors-{digest(self.settings.embeddings)}.db"
        with FileLock(path.with_suffix(".lock")), closing(apsw.Connection(str(path))) as index:
            index.enable_load_extension(True)
            index.load_extension(sqlite_vec.loadable_path())
            index.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
            yield index

    def _embed(self, index: apsw.Connection, texts: dict[str, str]) -> None:
        provider, _, model = self.settings.embeddings.partition(":")
        service, timeout = self.settings.services[provider], self.settings.model_timeout
        priced = replace(self.settings, provider=provider, model=model, model_price=None)
        cost = price(priced, datetime.now(UTC), sum(map(tokens, texts.values())), 0)  # LangChain gives no count

        def request() -> list[list[float]]:
            embedder = OpenAIEmbeddings(
                model=model,
                base_url=service.url,
                api_key=SecretStr(service.key or "none"),
                check_embedding_ctx_length=False,  # which would send OpenAI's token numbers in place of text
                max_retries=0,
            )
            with our_errors(service):
                return embedder.embed_documents(list(texts.values()))

        def send(_complaint: str) -> tuple[Any, Usage]:
            vectors = within(timeout, service.name, request)
            if len(vectors) == len(texts):
                with index:
                    rows = zip(texts, map(sqlite_vec.serialize_float32, vectors), strict=True)
                    index.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            return len(vectors), Usage(1, cost=cost)

        def accept(count: int) -> None:
            if count != len(texts):
                raise BadReply(f"{count} embeddings came for {len(texts)} texts")

        never_replayed = uuid.uuid4().hex  # the index is the record
        self.payer.pay(Call("index", provider, never_replayed, send, accept, lambda: cost or 0, has_ceiling=False))
