"""Pure work that hundreds of tests would repeat: reading the same simulated pages, and drawing the same covers.

The real code does each piece once in a run. A page's text and a cover are kept in a folder that all processes of the
run share, and a passage's terms and sentences in each process's memory."""

import hashlib
import os
import pickle
import threading
from concurrent.futures import wait
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import httpcore2

from editor_agent.graph import image
from editor_agent.render.cover import card
from editor_agent.sources import dossier, fingerprints, library, passages, readers

FOLDER = "TEST_REMEMBERED"  # the variable that names the folder
LATE = 0.5  # seconds
_ssl_context = cache(httpcore2.default_ssl_context)  # each new client would read all certificates again
_terms = lru_cache(20_000)(passages.terms)
_sentences = lru_cache(20_000)(fingerprints._sentences)


def here(work, *arguments, **_):
    """In place of `in_helper`."""
    return work(*arguments)


def remember(replace=setattr):
    folder = Path(os.environ[FOLDER])
    replace(readers, "in_helper", _remembering(readers.in_helper, folder))
    replace(card, "draw_cover", _remembering(card.draw_cover, folder))
    replace(library, "wait", _wait_a_little)
    replace(httpcore2, "default_ssl_context", _ssl_context)
    replace(dossier, "terms", _terms)
    replace(passages, "terms", _terms)
    replace(fingerprints, "_sentences", _sentences)
    for module in (image, dossier, library):  # the helper process remembers nothing
        replace(module, "in_helper", here)


def _wait_a_little(pages, seconds=None, **options):
    """The researcher is shown the first pages to arrive. A remembered page is read so soon that chance would choose
    them, and two runs would differ. So the last pages are left behind only if they are really late."""
    return wait(pages, LATE if seconds == 0 else seconds, **options)


def _remembering(work, folder):
    def recall(*arguments, **options):
        file = folder / hashlib.sha256(pickle.dumps((arguments, options))).hexdigest()
        with suppress(FileNotFoundError):
            return pickle.loads(file.read_bytes())
        result = work(*arguments, **options)
        with suppress(OSError):  # some tests allow only small files
            part = file.with_suffix(f".{threading.get_native_id()}")
            part.write_bytes(pickle.dumps(result))
            part.replace(file)
        return result

    return recall
