"""The user's documents, searched by meaning. Each text is embedded once, whichever article asks."""

import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from langchain_openai import OpenAIEmbeddings
from pydantic import SecretStr

from editor_agent.article import Passage, Usage
from editor_agent.assignment import digest
from editor_agent.calls.call import Call, Payer
from editor_agent.calls.threads import within
from editor_agent.errors import BadReply
from editor_agent.language import tokens
from editor_agent.messages import say
from editor_agent.models.client import STAGE_HEADER, our_errors, transport
from editor_agent.models.prices import price
from editor_agent.settings import Settings
from editor_agent.storage.vectors import Vectors, open_vectors

TEXTS_A_CALL = 64
NEAREST = 50  # passages for each query


@dataclass(frozen=True)
class Meaning:
    settings: Settings
    payer: Payer
    folder: Path

    def nearest(self, queries: list[str], passages: list[Passage]) -> list[list[Passage]]:
        """For each query, the passages that are closest in meaning, the closest first."""
        by_key = {digest(passage.text): passage for passage in passages}
        texts = {key: passage.text for key, passage in by_key.items()} | {digest(query): query for query in queries}
        with open_vectors(self.folder / f"vectors-{digest(self.settings.embeddings)}.db") as index:
            missing = sorted(texts.keys() - index.known())
            for start in range(0, len(missing), TEXTS_A_CALL):
                self._embed(index, {key: texts[key] for key in missing[start : start + TEXTS_A_CALL]})
            rankings = [index.nearest(digest(query), by_key, NEAREST) for query in queries]
        return [[by_key[key] for key in ranking] for ranking in rankings]

    def _embed(self, index: Vectors, texts: dict[str, str]) -> None:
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
                default_headers={STAGE_HEADER: "index"},
                http_client=transport(service),
            )
            with our_errors(service, "EDITOR_EMBEDDINGS"):
                return embedder.embed_documents(list(texts.values()))

        def send(_complaint: str) -> tuple[Any, Usage]:
            vectors = within(timeout, service.name, request)
            if len(vectors) == len(texts):
                index.add(dict(zip(texts, vectors, strict=True)))
            return len(vectors), Usage(1, cost=cost)

        def accept(count: int) -> None:
            if count != len(texts):
                raise BadReply(say("embeddings-miscounted", count=count, texts=len(texts)))

        never_replayed = uuid.uuid4().hex  # the vector index already saves each answer
        self.payer.pay(Call("index", provider, never_replayed, send, accept, lambda: cost or 0, has_ceiling=False))
