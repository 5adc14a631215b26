from dataclasses import replace

import pytest

from editor_agent.article import Passage, Source
from editor_agent.factcheck.code import unsourced_code
from tests.samples import make_article

MANUAL = """Make a repository with `borg init --encryption=repokey /path/to/repo`, then
borg create --stats /path/to/repo::Monday ~/src. `-v` is verbose and `-p` shows progress.
createdb mydb makes a database.
In Python, `sqlite3.connect(database, timeout=5)` opens it. A timer has OnCalendar=daily.
The installer is at https://get.borg.org/install.sh, for curl.
"""


def unsourced(markdown):
    article = replace(make_article(body=markdown), dossier=[Passage.of(Source("Manual"), MANUAL)])
    return unsourced_code(replace(article, example="a database named shop, and --invented"))


@pytest.mark.parametrize(
    "markdown",
    [
        "```sh\nsudo borg init --encryption=repokey /mnt/usb/home  # once --only\n```",
        '```sh\nexport REPO=/mnt/usb\nmkdir -p $REPO && borg create -vp \\\n  --stats "$REPO::{now}" ~\n```',
        "```console\n$ createdb shop\nDone: made(1) database\n```",
        "```python\ndef shop(wait=9):\n    return sqlite3.connect('a(1).db', timeout=wait)\nprint(shop(wait=3))\n```",
        "```ini\n[Timer]\nOnCalendar=weekly\n```",
        "```sh\ncurl https://get.borg.org/install.sh\ncurl https://shop.example.com/a\n```",
        "```python\nurls = ['https://get.borg.org/install.sh','https://get.borg.org/']\n```",
        "Add `--stats` to back up `~/photos`.",
    ],
)
def test_code_may_be_adapted_to_an_example(markdown):
    assert unsourced(markdown) == []


@pytest.mark.parametrize(
    ("markdown", "name"),
    [
        ("```sh\nborg create --invented /mnt/usb::a ~\n```", "--invented"),
        ("```sh\nborg create -vx /mnt/usb::a ~\n```", "-vx"),
        ("```sh\nborg snapshot /mnt/usb\n```", "snapshot"),
        ("```\ncd /mnt | shred /dev/sda\n```", "shred"),
        ("```python\nsqlite3.open_fast('shop.db')\n```", "open_fast"),
        ("```python\nsqlite3.connect('shop.db', retries=3)\n```", "retries"),
        ("```ini\nRunEvery=day\n```", "RunEvery"),
        ("```sh\ncurl https://get.borg.net/install.sh\n```", "https://get.borg.net/install.sh"),
        ("Add `--turbo` for speed.", "--turbo"),
    ],
)
def test_a_command_option_function_or_address_that_no_source_has_is_named(markdown, name):
    assert unsourced(markdown) == [name]
