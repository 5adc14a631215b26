"""Invented figures, links and citation marks, planted in what the model writes. The judge is made to pass
everything and to invent quotations and sums, so that what is caught is caught by code."""

import random
import re
import tempfile
from pathlib import Path

from editor_agent import Settings, build_agent, write_batch
from tests.simulator import Simulator, model

FIGURES = ["{n}.41%", "${n},417", "{n}.7 million users", "on 1{d} March 18{n}", "{n}万人", "百分之{n}点三"]
LINKS = [
    "[a survey](https://invented{k}.example/a)",
    "https://invented{k}.example/a",
    "<https://invented{k}.example>",
    "![chart](https://invented{k}.example/a.png)",
    "(see www.invented{k}.example)",
    '<a href="https://invented{k}.example">a survey</a>',
]
MARKS = ["[{k}]", "[^{k}]", "【{k}】", "[1, {k}]"]


class Planter:
    def __init__(self, seed):
        self.dice, self.signs = random.Random(seed), []

    def plant(self, text):
        """Adds one invention before the text's end, and keeps a pattern that would find it in an article."""
        k, n, d = 700 + len(self.signs), self.dice.randrange(11, 80), self.dice.randrange(10)
        kind = self.dice.choice([FIGURES, LINKS, MARKS])
        forms = [form for form in kind if form.isascii() or kind is MARKS or not text.isascii()]
        invention = self.dice.choice(forms).format(k=k, n=n, d=d).replace(f"之{n}", "之七十九")
        self.signs.append(
            re.escape(invention) if kind is FIGURES else f"invented{k}" if kind is LINKS else rf"(?<![\d,]){k}\\?[\]】]"
        )
        return re.sub(r"(?=[.。]?(?:\[\d+\])?$)", f" {invention}", text, count=1)

    def script(self, request):
        if request.kind != "model":
            return None
        reply = model.answer(request)
        if request.step == "judge":
            lines = zip(reply.splitlines(), model.judged_lines(request.question), strict=True)
            return "\n".join(self.mend(verdict) if fault else f"{number} S" for verdict, (number, _, fault) in lines)
        if request.step == "mend":
            return "\n".join(map(self.mend, reply.splitlines()))
        if request.step == "figures":
            passages, lines = model.passages(request.question), model.judged_lines(request.question)
            return "\n".join(answer for _, text, _ in lines for answer in self.fill(text, passages))
        if request.step == "edit" or (request.step == "write" and "colleagues write" in request.question):
            # Into the last hand's title and lead, and each of its headings and paragraphs.
            notes, _, article = reply.removesuffix("\n</article>").partition("<article>\n")
            planted = "\n\n".join(map(self.plant, article.split("\n\n")))
            return f"{notes}<article>\n{planted}\n</article>"
        return None

    def mend(self, line):
        """It may bring a new invention."""
        return self.plant(line) if self.dice.random() < 0.3 and not line.endswith("DROP") else line

    def fill(self, sentence, passages):
        """As many answers as count for each blank: real and made-up words, random values, sums and hedges."""
        cited = " ".join(passages.get(cite, "") for cite in re.findall(r"\[(\d+)\]", sentence))
        figures = re.findall(r"\d[\d,]*\d", cited) or ["12"]

        def operand():
            words = self.dice.choice([*figures, f"{self.dice.randrange(100)} users"])
            return f"{{{words} = {self.dice.choice([words.split()[0], self.dice.randrange(100)])}}}"

        for blank in re.findall(r"⟦(\w+)", sentence) * 3:
            relation = self.dice.choice(["exactly", "about", "over", "under", "wording"])
            formula = self.dice.choice(["{}", "{} - {}", "{} / {} * 100", "({} + {}) / 2"]).format(operand(), operand())
            yield f"{blank} | {relation}: {self.dice.choice(re.findall(r'[a-z]+|[一-龥]', sentence))} | {formula}"


def planted(at_least=200, seed=1):
    """How many inventions were planted in articles that were written, and those that reached an `index.md`."""
    planter, count, reached = Planter(seed), 0, []
    with Simulator(speed=1000) as simulator, tempfile.TemporaryDirectory() as output:
        simulator.script = planter.script
        agent = build_agent(settings=Settings.load(simulator.env() | {"EDITOR_SEARCH_RPS": "1000"}))
        for number in range(at_least):
            planter.signs = []
            topic = (
                ["Harbour cranes", "港口起重机"][number % 2] + " " + "abcdefghijklmnopqrstuvwxyz"[number // 2 % 26] * 3
            )
            [outcome] = write_batch([topic], agent=agent, output=output, force=True, quick=number % 4 > 1).outcomes
            if outcome.result != "written":
                raise RuntimeError(f"no article to look in: {outcome.reasons}")
            text = Path(output, outcome.slug, "index.md").read_text("utf-8")
            reached += [sign for sign in planter.signs if re.search(sign, text)]
            if (count := count + len(planter.signs)) >= at_least:
                break
    return count, reached
