"""The simulated model's choices: of words to link, of stories from a feed, and of what to update."""

import json
import re


def long_words(text):
    return set(re.findall(r"[a-z]{4,}|[\u4e00-\u9fff]{2}", text.lower()))


def links(prompt, _chinese):
    """On the first word that a sentence shares with the link's address or page."""
    sentences, lines = re.findall(r"(?m)^(\d+)\. (.*)", prompt.partition("<text>")[2]), []
    for name, about in re.findall(r"(?m)^(L\d+) (.*)", prompt):
        shared = [(number, word) for number, text in sentences for word in text.split() if word in long_words(about)]
        lines.append(f"{name} {shared[0][0]} | {shared[0][1]}" if shared else f"{name} NONE")
    return "\n".join(lines)


def pick(prompt, _chinese):
    """Headlines that share two words are one story, and a story fits the brief if it shares one with it."""
    brief = long_words("".join(re.findall("The editor's brief: (.*)", prompt)))
    told = [long_words(line) for line in re.findall(r"(?m)^\d{4}-\d\d-\d\d (.*)", prompt)]
    stories = []
    for number, headline in re.findall(r"(?m)^(\d+)\. (.*)", prompt):
        words = long_words(headline)
        if same := [numbers for others, numbers in stories if len(words & others) > 1]:
            same[0].append(number)
        elif (words & brief or not brief) and not any(len(words & other) > 1 for other in told):
            stories.append((words, [number]))
    return "\n".join(f"STORY {' '.join(numbers)}" for _, numbers in stories) or "NOTHING"


def coverage(prompt, _chinese):
    """A topic repeats whatever has all its long words, and is related to a post that has one of them."""
    named = {name: long_words(words) for name, words in re.findall(r"(?m)^([PRT]\d+) (.*)", prompt)}
    lines = []
    for place, (name, words) in enumerate(named.items()):
        if name.startswith("T"):
            same = [other for other in list(named)[:place] if words <= named[other]]
            related = [other for other in named if other.startswith("P") and words & named[other]]
            lines.append(f"{name} {'SAME ' + same[0] if same else 'NEW'} | {' '.join(related)}")
    return "\n".join(lines)


def ideas(prompt, _chinese):
    if "<searches>" not in prompt:
        return "\n".join(f"SEARCH: {title}" for title in prompt.partition("<posts>\n")[2].splitlines()[:-1])
    searches = re.findall(r"(?m)^(\d+)\. [^:]+: (.*)", prompt)
    return "\n".join(f"IDEA: {words} | Explain it. | No post has it. | {number}" for number, words in searches)


def update(prompt, chinese):
    last = re.findall(r"(?m)^Section (\d+):", prompt)[-1]
    return f"{last} | {'补充最新的进展' if chinese else 'Add what has happened since'}"


def chart(prompt, _chinese):
    """The second column over the first, without a total."""
    header, *rows = (line.split(" | ") for line in re.findall(r"(?m)^row \d+: \| (.*) \|$", prompt))
    points = [
        {"number": number, "starts": f"{row[0]}-01-01" if re.fullmatch(r"\d{4}", row[0]) else None}
        for number, row in enumerate(rows, 2)
        if row[0] != "Total"
    ]
    words = {"headline": f"{header[1]}, {rows[0][0]}–{rows[-1][0]}", "subject": header[1]}
    return json.dumps(words | {"labels": 1, "series": [{"number": 2}], "points": points, "decimal_mark": "."})


def picture_names(prompt, _chinese):
    """The first two words of the text, which are its topic's."""
    return " ".join(prompt.partition("<text>")[2].partition("</text>")[0].replace(":", " ").split()[:2])


def pictures(prompt, _chinese):
    """It takes them all, for every other section, and quotes whatever comes first."""
    article_says = re.search(r"Section 1: (.*)", prompt)[1][:40]
    offers = re.findall(r"(?m)^Picture (\d+), .*\n(?:Looked.*\nWikipedia page: (.*)\n)?((?:.+\n)+)", prompt)
    taken = []
    for number, page, record in offers:
        words = max(record.splitlines(), key=len).partition(": ")[2]
        quoted = {"article_says": article_says, "page_says": page, "record_says": words, "caption": words}
        taken.append({"picture": int(number), "section": 2 * int(number) - 1, **quoted})
    return json.dumps({"take": taken})
