"""The simulated analyst. It totals the first table's last column of numbers, whole and by the first list of words."""

import re


def analyse(body):
    asked = next(message["content"] for message in body["messages"] if message["role"] == "user")
    answers = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    if not answers and (queries := _queries(asked)):
        return [("query_tables", {"sql": sql}) for sql in queries]
    results = ", ".join(re.findall(r"(?m)^Result (\d+)", "\n".join([asked, *answers])))
    if "<text>" not in asked:
        return f"KEEP: {results}"
    claims = re.findall(r"(?m)^(\d+)\. .*\d", asked.partition("<text>")[2].partition("</text>")[0])
    return "\n".join(f"{number}: {results}" for number in claims) or "NONE"


def _queries(prompt):
    table, description = re.search(r'(?s)The table ("[^\n]*") has \d+ rows\.\n(.*?)Its first rows', prompt).groups()
    numbers = re.findall(r'(?m)^- (".*?"): number', description)
    if not numbers:
        return []
    total = f"round(sum({numbers[-1]}), 2) AS {numbers[-1]}"
    groups = re.findall(r'(?m)^- (".*?"): text:', description)[:1]
    return [f"SELECT {total} FROM {table}"] + [f"SELECT {each}, {total} FROM {table} GROUP BY 1" for each in groups]


def told(result):
    """A sentence for each row of a query's result."""
    header, _rule, *rows = (line[2:-2].split(" | ") for line in result.splitlines() if line.startswith("| "))
    return [f"The record mentions {header[-1]} and {' and '.join(row)}." for row in rows]
