"""Pure work that hundreds of tests would repeat: reading the same simulated pages, and drawing the same covers.

The real code does each piece once in a run. Its result is kept in a folder that all processes of the run share."""

import hashlib
import os
import pickle
import threading
from contextlib import suppress
from pathlib import Path

from editor_agent.graph import image
from editor_agent.render.cover import card
from editor_agent.sources import readers

FOLDER = "TEST_REMEMBERED"  # the variable that names the folder


def here(work, *arguments, **_):
    """In place of `in_helper`."""
    return work(*arguments)


def remember_pages_and_covers(replace=setattr):
    folder = Path(os.environ[FOLDER])
    replace(readers, "in_helper", _remembering(readers.in_helper, folder))
    replace(image, "in_helper", here)
    replace(card, "draw_cover", _remembering(card.draw_cover, folder))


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
