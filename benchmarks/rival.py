"""gpt-researcher 0.16 with its defaults, searching through Serper. It runs in an environment of its own.

Given a file of topics in place of a topic, it writes them all in this process, 64 at a time."""

import asyncio
import sys
from pathlib import Path

from gpt_researcher import GPTResearcher


async def report(topic, file, turns):
    async with turns:
        researcher = GPTResearcher(topic)
        await researcher.conduct_research()
        Path(file).write_text(await researcher.write_report(), "utf-8")


async def main(given):
    turns = asyncio.Semaphore(64)
    if Path(given).is_file():
        topics = Path(given).read_text("utf-8").splitlines()
        reports = [report(topic, f"article-{number}.md", turns) for number, topic in enumerate(topics)]
        await asyncio.gather(*reports, return_exceptions=True)  # one that a limit has ended holds back no other
    else:
        await report(given, "article.md", turns)


asyncio.run(main(sys.argv[1]))
