"""How LangGraph's checkpoints are written. Importing this imports LangGraph."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import ormsgpack
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Send

_FORMAT = "editor-agent"
_OURS, _THEIRS, _SEND = 1, 2, 3
_OPTIONS = ormsgpack.OPT_NON_STR_KEYS | ormsgpack.OPT_PASSTHROUGH_DATACLASS | ormsgpack.OPT_REPLACE_SURROGATES


class Serializer(JsonPlusSerializer):
    """Rebuilds our dataclasses and no others. An article's checkpoints hold thousands of them, and LangGraph tries
    twenty other types on each before it finds that it is one. That takes 0.14 s of CPU an article, a third of all
    that a batch spends on one; this takes 0.01 s."""

    def __init__(self, types: list[type]) -> None:
        super().__init__(allowed_msgpack_modules=types)
        self._types = {each.__name__: each for each in types}

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return _FORMAT, self._pack(obj)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, packed = data
        return self._unpack(packed) if kind == _FORMAT else super().loads_typed(data)

    def _pack(self, value: object) -> bytes:
        return ormsgpack.packb(value, default=self._pack_object, option=_OPTIONS)

    def _pack_object(self, value: object) -> ormsgpack.Ext:
        name = type(value).__name__
        if self._types.get(name) is type(value):
            return ormsgpack.Ext(_OURS, self._pack([name, vars(value)]))
        if isinstance(value, Send):  # each carries a dossier
            return ormsgpack.Ext(_SEND, self._pack([value.node, value.arg]))
        return ormsgpack.Ext(_THEIRS, self._pack(super().dumps_typed(value)))

    def _unpack(self, packed: bytes) -> Any:
        return ormsgpack.unpackb(packed, ext_hook=self._unpack_object, option=ormsgpack.OPT_NON_STR_KEYS)

    def _unpack_object(self, owner: int, packed: bytes) -> Any:
        name, content = self._unpack(packed)
        if owner == _SEND:
            return Send(name, content)
        return self._types[name](**content) if owner == _OURS else super().loads_typed((name, content))


class WholeSaver(SqliteSaver):
    """All the rows of a step, or none. The library's own commits after a failure too."""

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with self.lock, self.conn, closing(self.conn.cursor()) as cursor:
            cursor.execute("BEGIN IMMEDIATE" if transaction else "BEGIN")
            yield cursor
