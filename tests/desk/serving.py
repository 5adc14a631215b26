"""The real `serve` command, and a client for it."""

import json
import threading
from urllib.parse import urlsplit

import requests

from tests.commands import Command


class Served:
    def start(self, port=0):
        self.process = Command("serve", "--port", port)
        self.link = self.process.stdout.readline().strip()
        assert self.link, self.process.communicate()
        self.url, self.token = self.link.split("/?token=")
        self.get("/api/house-style").raise_for_status()
        return self

    def stop(self):
        self.process.kill()
        self.process.communicate()

    def restart(self):
        self.stop()
        self.start(urlsplit(self.url).port)

    def request(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | options.pop("headers", {})
        return requests.request(method, self.url + path, headers=headers, timeout=120, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **body):
        return self.request("POST", path, json=body)

    def events(self, slug):
        return events(self.get(f"/api/articles/{slug}/events"))

    def write(self, topic):
        return self.post("/api/articles", topic=topic).json()["slug"]


def events(response):
    assert response.headers["content-type"].startswith("text/event-stream")
    return [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: ")]


def hold(sim, step):
    """The model answers that step only once the returned event is set."""
    gate = threading.Event()
    sim.script = lambda request: gate.wait(120) and None if request.step == step else None
    return gate


def outside(outputs, slug, old, new):
    assert old in outputs.text(slug)
    (outputs.path / slug / "index.md").write_text(outputs.text(slug).replace(old, new, 1), "utf-8")


def answering(page, *answers):
    """Gives the list that the page's questions go into."""
    questions = []

    def answer(dialog):
        questions.append(dialog.message)
        dialog.accept() if answers[len(questions) - 1] else dialog.dismiss()

    page.on("dialog", answer)
    return questions


def say(page, words):
    page.get_by_role("textbox").first.fill(words)
    page.keyboard.press("Enter")
