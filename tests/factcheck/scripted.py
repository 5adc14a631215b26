"""A model that is given the real prompts, and answers from a script. No server is needed."""

from editor_agent import Settings
from editor_agent.article import Passage, Source
from editor_agent.draft import parse_draft
from editor_agent.factcheck import Evidence, Text
from editor_agent.language import tokens
from editor_agent.models.chat import Model
from tests.simulator.model import figures, judged_lines


def passes_everything(question):
    return "\n".join(f"{number} {'S' if '[' in words else 'N'}" for number, words, _ in judged_lines(question))


def drops_everything(question):
    return "\n".join(f"{number} => DROP" for number, _, _ in judged_lines(question))


def saying(answers, otherwise=passes_everything):
    """A stage that gives those answers to the sentences that hold those words."""

    def answer(question):
        lines = dict(line.split(" ", 1) for line in otherwise(question).splitlines())
        for number, words, _ in judged_lines(question):
            lines[number] = next((said for mark, said in answers.items() if mark in words), lines[number])
        return "\n".join(f"{number} {said}" for number, said in lines.items())

    return answer


class Scripted:
    """Each stage has a reply, a function of the question, or a list of those for one call after another."""

    def __init__(self, window=100_000, **stages):
        self.window, self.settings, self.log = window, Settings.load({"DEEPSEEK_API_KEY": "k"}), []
        lenient = {"judge": passes_everything, "figures": lambda question: figures(question, False), "contrary": "NONE"}
        self.stages = lenient | {"mend": drops_everything} | stages

    prompt = Model.prompt

    def ask(self, stage, messages, read, max_tokens):
        assert sum(tokens(message.text) for message in messages) + max_tokens <= self.window
        self.log.append((stage, question := messages[-1].text))
        reply = self.stages[stage]
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return read(reply(question) if callable(reply) else reply)

    def questions(self, stage):
        return [question for asked, question in self.log if asked == stage]


def page(name, text, date=""):
    return Passage.of(Source(name, f"https://{name.lower()}.example", date), text)


def drafted(passages, *sections, **options):
    """A text and its evidence. [n] cites the nth passage."""
    ids = {str(number): [passage.id] for number, passage in enumerate(passages, 1)}
    text = Text([parse_draft(section, ids, options.get("language", "en")) for section in sections])
    return text, Evidence(passages, today="2027-01-04", **options)


def words(text):
    return [sentence.text for sentence in text.sentences]
