"""The simulated model. It answers the product's prompts from the passages in them, at the length asked for.

Its judge knows nothing of the product's checks: it passes a sentence whose words and digits are all in the cited
passages.
"""

import json
import random
import re

from editor_agent.language import simplified
from tests.simulator import analyst, chat, choices, peers
from tests.simulator.web import PEOPLE, WORDS, ZH_NAMES, ZH_WORDS, is_chinese

HEADINGS = {
    False: ["Where the work began", "Who pays for what", "How the sites are run", "What changed on the ground",
            "Where the critics differ", "What is planned next"],
    True: ["事情从何而起", "资金从哪里来", "各处如何运营", "当地有何变化", "分歧出在哪里", "接下来的安排"],
}  # fmt: skip
QUERIES = {
    False: ["funding costs", "operations management", "criticism debate", "latest plans"],
    True: ["资金 成本", "运营 管理", "争议 批评", "未来 计划"],
}


def question(body):
    """The last thing that the user said, other than a complaint about a reply."""
    said = [str(message["content"]) for message in body.get("messages", []) if message["role"] == "user"]
    return next((text for text in reversed(said) if not text.startswith("Your last reply")), "")


def answer(request, plant=0):
    """The reply's text, or a list of (tool, arguments)."""
    step, body, asked = request.step, request.body, request.question
    prompt = "\n".join(str(message.get("content") or "") for message in body["messages"])
    chinese = bool(re.search(r"in (Simplified|Traditional) Chinese", prompt))
    if step == "write":
        return write(prompt, chinese, plant)
    if step == "edit":
        return write(prompt, chinese, plant, label="FAULTS", note_length=100)
    if step == "research":
        return research(asked, body)
    if step == "plan":
        return name_stretches(asked, chinese) if "A magazine story" in asked else choice(prompt, chinese)
    if step == "outline":
        return outline(prompt, chinese)
    if step == "trial" and body.get("tools"):
        last = body["messages"][-1]
        return last["content"] if last["role"] == "tool" else [("calculate", {"expression": "17 * 23"})]
    if step == "analyse":
        return analyst.analyse(body)
    if step == "chat":
        return chat.chat(body)
    steps = {"judge": judge, "revise": chat.revise}
    steps |= {"figures": figures, "contrary": lambda *_: "NONE", "mend": mends}
    steps |= {"links": choices.links, "pick": choices.pick, "update": choices.update, "chart": choices.chart}
    steps |= {"coverage": choices.coverage, "ideas": choices.ideas, "story": story}
    return steps[step](asked, chinese) if step in steps else peers.answer(json.dumps(body["messages"]))


def passages(prompt):
    inside = "".join(found[1] for found in re.findall(r"(?s)<(passages|dossier)>\n(.*?)</\1>", prompt))
    parts = re.split(r"(?m)^\[(\d+)\] ", re.sub(r"(?m)^(From: .*(?:\n\(.*\))?|\[…\])\n", "", inside))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def sentences(text):
    if text.startswith("SELECT "):
        return analyst.told(text)
    if text.startswith('The table "'):  # its description
        return []
    lines = [line for line in re.sub(r"(?s)```.*?```", "", text).splitlines() if not line.startswith(("#", "|"))]
    found = [each.strip() for line in lines for each in re.split(r"(?<=[。！？])|(?<=[a-z\d)][.!?]) +(?=[A-Z])", line)]
    return [each for each in found if length(each) >= 4 and not each.endswith("...")]


def length(text):
    return len(re.findall(r"[\u4e00-\u9fff]|[A-Za-z\d][A-Za-z\d,.'’-]*", text))


def retell(sentence, chinese):
    """The same facts in an order of its own, so that no long run of words is copied."""
    if chinese and not is_chinese(sentence):
        words = re.findall(r"\d[\d,]*\d|\b[A-Z]\w+", sentence)[:4] + re.findall(r"\b[a-z]{6,}", sentence)[:2]
        return f"相关记录提到了{'、'.join(words)}等方面的具体情况。"
    if not chinese and is_chinese(sentence):
        return f"The record mentions {' and '.join([*re.findall(r'[0-9]+', sentence), sentence[-5:-1]])}."
    if chinese:
        return "据悉，" + "，又".join(re.findall(".{1,45}", sentence.rstrip("。！？"))) + "。"
    words = sentence.rstrip(".!?").split()
    words[0] = words[0].lower() if words[0] in ("In", "For", "Near", "The", "A", "It") else words[0]
    return "Reportedly, " + " then ".join(" ".join(words[i : i + 22]) for i in range(0, len(words), 22)) + "."


# What the simulated model adds of its own, which its judge lets pass.
OWN_WORDS = "Reportedly then The record mentions and 据悉 又 相关记录提到了等方面的具体情况"


def title_for(topic, chinese):
    name = " ".join(re.findall(r"[^\W\d_]+", topic[:60]))
    return f"{name[:16]}的来龙去脉" if chinese else f"{name}: how it works and what comes next"


def heading_for(place, chinese):
    lap, heading = divmod(place, 6)
    return HEADINGS[chinese][heading] + ("（续）" if chinese else ", again") * lap


def filler(length, chinese, dice):
    """Words of no meaning, where only a reply's length matters."""
    return "".join(dice.choices(ZH_WORDS, k=length // 2)) if chinese else " ".join(dice.choices(WORDS, k=length))


def choice(prompt, chinese):
    """The first results of each search, then the second ones, and so on. A search gives ten."""
    numbers = re.findall(r"(?m)^(\d+)\. ", "".join(re.findall(r"(?s)<results>(.*?)</results>", prompt)))
    sources = ", ".join(sorted(numbers, key=lambda number: (int(number) - 1) % 10))
    needs = "; ".join(f"{one} {other}" for one in QUERIES[chinese] for other in QUERIES[chinese][:2])
    return f"FORM: feature\nSOURCES: {sources}\nNEEDS: {needs}"


def outline(prompt, chinese):
    """It deals the passages out in order, and is as long as it may be."""
    numbers, dice = list(passages(prompt)), random.Random(0)
    if not numbers:
        return "NOTHING"
    count = int(re.findall(r"in (\d+) sections", prompt)[-1])
    words = int(re.search(r"The article: (\d+)", prompt)[1])
    allowed = int(re.findall(r"nothing else, in at most (\d+)", prompt)[-1])
    lines = [f"TITLE: {title_for(re.search('Topic: (.*)', prompt)[1], chinese)}", "FORM: feature"]
    lines.append(f"POINT: {filler(20, chinese, dice)}")
    for place, spread in enumerate(dealt(numbers, count, words)):
        beats = filler((allowed - 30) // count - 8, chinese, dice)
        lines.append(f"{place + 1}. {heading_for(place, chinese)} | {words // count} | {beats} | {', '.join(spread)}")
    return "\n".join(lines)


def name_stretches(prompt, chinese):
    topic, count = re.search(r'story about "(.*)" has (\d+)', prompt).groups()
    sections = [{"heading": heading_for(place, chinese)} for place in range(int(count))]
    return json.dumps({"title": title_for(topic, chinese), "sections": sections, "tags": []}, ensure_ascii=False)


def research(prompt, body):
    """It searches once for as many gaps as it may, up to four, and tries any tool of the user's."""
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in body.get("tools", [])}
    topic, most = re.search("Topic: (.*)", prompt)[1][:60], int(re.search(r"at most (\d+) times", prompt)[1])
    search = next(name for name in tools if name.startswith("search"))
    calls = [(search, {"query": f"{topic} {query}"}) for query in QUERIES[is_chinese(topic)][:most]]
    for name in sorted(tools.keys() - {search, "read_page", "calculate", "current_time"}):
        calls.append((name, dict.fromkeys(tools[name].get("required", []), "Lisbon")))
    return calls


def write(prompt, chinese, plant, label="NOTES", note_length=200):
    """A stretch, in the form asked for. Its notes are as long as they may be. As editor, it writes it all again."""
    wanted, dice = int(re.findall(r"about (\d+) (?:words|characters)", prompt)[-1]), random.Random(prompt)
    if not (given := passages(prompt)):  # the embedded model's prompt
        return retold({"": prompt.partition("Notes:")[2].rpartition("\n\n")[0]}, [""], [], wanted, chinese, plant, dice)
    form = prompt.partition("Reply in this form, with")[2].partition("</article>")[0]
    parts, first, last = parts_of(prompt, given, wanted, chinese)
    taken = {number for _, _, numbers in parts for number in numbers}
    texts = []
    for heading, words, own in parts[first:last]:
        later = list(given)[list(given).index(own[0]) :] if own and own[0] in given else []
        text = retold(given, own, [each for each in later if each not in taken], words, chinese, plant, dice)
        texts.append(f"## {heading}\n\n{text}" if heading and "without its heading" not in form else text)
    notes = [f"{label}: {filler(note_length * (2 if chinese else 1), chinese, dice)}"] if "NOTES:" in form else []
    if first == 0:
        title = re.findall(r"(?m)^TITLE: (.*)", prompt)[-1] if "colleagues write" in prompt else ""
        lead = [found[0] for text in texts if (found := sentences(re.sub(r"\[\d+\]", "", text)))][:2]
        lead = [each for each in lead if "73.41" not in each and not re.search("Willow|榕树", each)] or lead
        texts = [f"# {title or title_for(re.search('Topic: (.*)', prompt)[1], chinese)}", " ".join(lead), *texts]
        notes.append(
            "TAGS: "
            + ("基础设施，公共资金，地方治理" if chinese else "infrastructure, public funding, local government")
        )
    return "\n".join([*notes, "<article>", "\n\n".join(texts), "</article>"])


def story(prompt, chinese):
    """The first three sentences of its pages."""
    facts = [(number, each) for number, text in passages(prompt).items() for each in sentences(text)][:3]
    return " ".join(f"{retell(fact, chinese)}[{number}]" for number, fact in facts) if facts[1:] else "NOTHING"


def as_reply(body, title="The old harbour", lead="The harbour.", tags="ports, quays"):
    """For a script that plays the writer or the editor."""
    return f"NOTES: none\nTAGS: {tags}\n<article>\n# {title}\n\n{lead}\n\n{body}\n</article>"


def parts_of(prompt, given, wanted, chinese):
    """Each section's heading, length and passages, and which of them are this writer's."""
    if span := re.search(r"Write sections? (\d+)(?: to (\d+))? of the plan", prompt):
        planned = re.findall(r"(?m)^\d+\. (.*?) \| \d+ \| .* \| ?([\d, ]*)$", prompt)
        first, last = int(span[1]) - 1, int(span[2] or span[1])
        parts = [(heading, wanted // (last - first), re.findall(r"\d+", numbers)) for heading, numbers in planned]
    else:
        own = re.findall(r"(?m)^\d+\. (.*?)(?:: .*)?$", "".join(re.findall(r"(?s)<outline>(.*?)</outline>", prompt)))
        count = len(own) or 1 + int(re.search(r"at most (\d+) sections", prompt)[1])
        shares = dealt(list(given), count, wanted)
        parts = [(own[i] if own else heading_for(i, chinese), wanted // count, shares[i]) for i in range(count)]
        first, last = 0, count
    if "The opening, with no heading" in prompt:
        parts[0] = ("", *parts[0][1:])
    return parts, first, last


def dealt(numbers, count, words):
    """The main passages of each section, in order."""
    main = 3 + words // count // 100
    shares = [numbers[place * len(numbers) // count : (place + 1) * len(numbers) // count] for place in range(count)]
    return [own[:main] + own[main:][-2:] for own in shares]


def retold(given, own, spare, wanted, chinese, plant, dice):
    """From a section's own passages, and then from spare ones."""
    facts = [(place, number, s) for number in own for place, s in enumerate(sentences(given.get(number, "")))]
    facts.sort(key=lambda fact: fact[0])
    facts += [(place, number, s) for number in spare for place, s in enumerate(sentences(given[number]))]
    facts = facts or [(0, number, s) for number in given for s in sentences(given[number])][:1]
    told, total, due = [], 0, dice.random()  # the share that is planted is spread evenly, from a random start
    for place, number, fact in facts:
        text = retell(fact, chinese)
        if told and total + length(text) / 2 > wanted:
            break
        total += length(text)
        told.append((number, place, spoil(text, dice) if int(due := due + plant) else text))
        due %= 1
    marked = [text + (f"[{number}]" if number else "") for number, _, text in sorted(told)]
    return "\n\n".join(("" if chinese else " ").join(marked[i : i + 4]) for i in range(0, len(marked), 4))


def spoil(text, dice):
    """An invented figure, which rules can catch, or a swapped name, which only a judge can."""
    name = re.search("|".join(PEOPLE + ZH_NAMES), text)
    if name and dice.random() < 0.5:
        return text.replace(name[0], "榕树" if is_chinese(text) else "Willow")
    return text[:-1] + ("，增幅73.41%。" if is_chinese(text) else ", up 73.41%.")


def pieces(text):
    return set(re.findall(r"[\u4e00-\u9fff]|[a-z]+|\d+", text.lower()))


def judged_lines(prompt):
    """The number, text and fault of each sentence that is to be judged."""
    return re.findall(r"(?m)^(\d+)\. (.*)(?:\n +(?:FAULT|DISPUTED|GOES): (.*))?", prompt.partition("<text>")[2])


def judge(prompt, _chinese):
    given, lines = passages(prompt), []
    for number, text, fault in judged_lines(prompt):
        evidence = " ".join(given.get(cite, "") for cite in re.findall(r"\[(\d+)\]", text))
        claim = re.sub(r"\[\d+\]|\b\w+: ", "", text)
        known = f"{evidence} {OWN_WORDS}"
        absent = pieces(simplified(claim)) - pieces(simplified(known))
        is_heading = text.startswith("# ") and not re.search(r"\d", claim)
        if not fault and (is_heading or not (evidence or re.search(r"\d|\w [A-Z]", claim))):
            lines.append(f"{number} N")
        elif fault or absent:
            lines.append(f"{number} U the source does not mention {min(absent or '?')} => {mend(text, given)}")
        else:
            lines.append(f"{number} S")
    return "\n".join(lines)


def figures(prompt, _chinese):
    """Its writer copies figures, so one that had to be blanked was planted."""
    return "\n".join(f"{blank} | none" for blank in re.findall(r"⟦(\w+)", prompt))


def mends(prompt, _chinese):
    return "\n".join(f"{number} => {mend(text, passages(prompt))}" for number, text, _ in judged_lines(prompt))


def mend(wrong, given):
    facts = [(number, s) for number, text in given.items() for s in sentences(text)]
    if not facts or wrong.startswith(("# ", "| ")):
        return "DROP"
    wanted = pieces(wrong)
    number, fact = max(facts, key=lambda fact: len(pieces(fact[1]) & wanted) / len(pieces(fact[1]) | wanted))
    return f"{retell(fact, is_chinese(wrong))}[{number}]"
