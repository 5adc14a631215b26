"""Queries of the user's tables. A query with its result is a passage, whose source is the file that it read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from editor_agent.article import DESCRIBE, Passage, Source
from editor_agent.calls.helper import HelperEnded, in_helper
from editor_agent.language import printable
from editor_agent.limits import QUERY_ROWS, QUERY_SECONDS
from editor_agent.messages import say
from editor_agent.sources.passages import size
from editor_agent.storage.data_tables import StoredTable, quoted, row_line, run_query, tables_of

_RESULT_BYTES = 6_000


@dataclass(frozen=True)
class Tables:
    """All the tables of an article's own sources."""

    indexes: list[Path]
    source_at: Callable[[str], Source]  # takes the path that an index has for a table's file

    @cached_property
    def stored(self) -> dict[str, StoredTable]:
        """By name, the longest first."""
        tables = [table for index in self.indexes for table in tables_of(index)]
        return {table.name: table for table in sorted(tables, key=lambda table: -table.size)}

    def __bool__(self) -> bool:
        return bool(self.stored)

    def has(self, source: Source) -> bool:
        return any(self.source_at(table.path).key == source.key for table in self.stored.values())

    def descriptions(self) -> list[Passage]:
        return [self.answer(f"{DESCRIBE}{quoted(name)}") for name in self.stored]

    def answer(self, query: str) -> Passage:
        """Raises ValueError, with a cause that a model can act on."""
        query = printable(query).strip().rstrip("; \n")
        if query.upper().startswith(DESCRIBE):
            return self._description(query[len(DESCRIBE) :].strip())
        files = [index.absolute() for index in self.indexes]  # the helper may have begun in another folder
        try:
            result = in_helper(run_query, files, list(self.stored), query, seconds=3 * QUERY_SECONDS)
        except HelperEnded:
            raise ValueError(say("query-too-slow", seconds=QUERY_SECONDS)) from None
        rows = [row_line(result.header), row_line(["---"] * len(result.header)), *map(row_line, result.rows)]
        if size("".join(rows)) > _RESULT_BYTES:
            raise ValueError(say("query-too-long", rows=QUERY_ROWS))
        longest = next(table for name, table in self.stored.items() if name in result.tables)
        return self._passage(longest, query, "\n".join([query, *rows]))

    def _description(self, name: str) -> Passage:
        table = next((each for each in self.stored.values() if name in (each.name, quoted(each.name))), None)
        if not table:
            raise ValueError(say("table-unknown", tables=", ".join(map(quoted, self.stored))[:2_000]))
        text = f"The table {quoted(table.name)} has {table.size} rows.\n{printable(table.description)}"
        return self._passage(table, f"{DESCRIBE}{quoted(table.name)}", text)

    def _passage(self, table: StoredTable, query: str, text: str) -> Passage:
        return Passage.of(self.source_at(table.path), text, query=query)
