"""Every place where an article stands, drafts included, as far as the latest export or `publish` knew."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from editor_agent.assignment import digest
from editor_agent.errors import UsageError
from editor_agent.publish.records import Place, WeChatRecord, WordPressRecord, read_record, write_record
from editor_agent.storage.output_folder import OutputFolder


def places_of(outputs: OutputFolder, slug: str) -> list[Place]:
    return all_places(outputs, [slug])[slug]


def all_places(outputs: OutputFolder, slugs: list[str]) -> defaultdict[str, list[Place]]:
    places: defaultdict[str, list[Place]] = defaultdict(list)
    for kind in (WordPressRecord, WeChatRecord):
        blank = asdict(kind())
        for account in sorted(outputs.state.glob(f"{kind.service}/*")):
            for slug in slugs:
                with suppress(UsageError):  # `publish` reports a damaged record
                    if place := kind(**read_record(account / f"{slug}.json", blank)).place:
                        places[slug].append(place)
    for file in sorted(outputs.state.glob("exports/*.json")):
        pages = read_record(file, {"pages": {}})["pages"]
        for slug in pages.keys() & slugs:
            if Path(pages[slug]["file"]).is_file():
                places[slug].append(Place("export", pages[slug]["address"], "public"))
    return places


def note_export(outputs: OutputFolder, folder: Path, pages: dict[str, Any], slugs: Sequence[str] = ()) -> None:
    """`pages` has each one's "file" and "address", by slug. With `slugs`, the other articles keep theirs."""
    file = outputs.state / "exports" / f"{digest(str(folder.resolve()))}.json"
    earlier = read_record(file, {"pages": {}})["pages"] if slugs else {}
    others = {slug: page for slug, page in earlier.items() if slug not in slugs}
    write_record(file, {"pages": others | pages})
