"""Code may be adapted to an example, but the commands, options and functions in it must be a source's."""

import builtins
import keyword
import re
from collections.abc import Iterator

from editor_agent.article import Article
from editor_agent.draft import ADDRESS

_SHELLS = {"", "sh", "bash", "shell", "console", "zsh", "shell-session", "powershell", "ps1", "bat", "cmd"}
_SETTINGS = {"ini", "toml", "cfg", "conf", "systemd", "yaml", "yml", "properties"}
_OUTPUT = {"text", "txt", "output", "plaintext", "csv", "json", "markdown", "md"}
# No reader needs a source for these.
_EVERYDAY = {"cd", "ls", "cat", "echo", "export", "mkdir", "cp", "mv", "chmod", "touch", "exit", "set", "source", "pwd"}
_GRAMMAR = {"if", "then", "else", "elif", "fi", "for", "do", "done", "while", "case", "esac", "switch", "function"}
_PREFIXES = {"sudo", "then", "do", "else", "if", "while", "time", "exec", "!"}
_OF_THE_LANGUAGE = {*dir(builtins), *keyword.kwlist, *_GRAMMAR}

_WORD = re.compile(r"-{0,2}\w[\w-]*")
_STRING = re.compile(r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|"[^"\n]*"|'[^'\n]*'""")
_COMMENT = re.compile(r"(?m)(?:^|\s)(?:#|//|--(?=\s)).*")
_HERE_DOCUMENT = re.compile(r"(?ms)<<-? *['\"]?(\w+)['\"]?.*?^\s*\1$")
_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_CALL = re.compile(r"\b([A-Za-z_]\w*)\(")
_KEYWORD_ARGUMENT = re.compile(r"[(,]\s*([A-Za-z_]\w*)=(?!=)")
_DEFINITION = re.compile(
    r"(?i)\b(?:def|class|function|func|fn|table|into|on|references|as) +(\w+)( *\([^)]*\))?|(\w+) += "
)
_SETTING = re.compile(r"(?m)^\s*(?:- )?([A-Za-z][\w.-]*) *[=:]")
_MADE_UP_ADDRESS = re.compile(r"(?i)(?:^|[/@.])(?:example(?:\.(?:com|org|net))?|localhost|127\.0\.0\.1)(?:[:/'\"]|$)")


def unsourced_code(article: Article) -> list[str]:
    """The commands, options, functions and addresses in the article's code that none of its passages has."""
    blocks = [sentence.text for sentence in article.body if sentence.kind == "code"]
    spans = [
        span for sentence in article.body if sentence.kind != "code" for span in re.findall("`(.+?)`", sentence.text)
    ]
    if not blocks and not spans:
        return []
    sources = "\n".join(passage.text for passage in article.passages.values()).replace("\\", "")
    words = set(_WORD.findall(sources)) | set(re.findall(r"\w+", sources))
    own = set(re.findall(r"\w+", " ".join(" ".join(found) for found in _DEFINITION.findall("\n".join(blocks)))))
    example = {word for word in _WORD.findall(article.example) if not word.startswith("-")}

    names = [name for span in spans for name in _OPTION.findall(span) + _CALL.findall(span)]
    for block in blocks:
        fence, *lines, _ = block.splitlines()
        names += _names(fence.strip("`").lower(), "\n".join(lines), example)
    known = {word.lower() for word in words} | _OF_THE_LANGUAGE
    unknown = [name for name in names if not _is_known(name, words, known) and name not in own]
    pieces = re.split(r"['\"<>]", " ".join(blocks + spans))
    addresses = [found[0].rstrip("]),;") for piece in pieces for found in ADDRESS.finditer(piece)]
    unknown += [address for address in addresses if address not in sources and not _MADE_UP_ADDRESS.search(address)]
    return list(dict.fromkeys(unknown))


def _is_known(name: str, as_written: set[str], in_any_case: set[str]) -> bool:
    if re.fullmatch("-[A-Za-z]+", name):  # -av is -a and -v
        return name in as_written or all(f"-{letter}" in as_written for letter in name[1:])
    return name in in_any_case or all(part in in_any_case for part in name.lower().split("."))


def _names(language: str, code: str, example: set[str]) -> Iterator[str]:
    if language in _OUTPUT:
        return
    if language in _SETTINGS:
        yield from (name for name in _SETTING.findall(code) if name not in example)
        return
    if language in _SHELLS and re.search(r"(?m)^\$ ", code):  # the other lines are what it prints
        code = "\n".join(re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", code))
    code = _COMMENT.sub("", _STRING.sub("''", _HERE_DOCUMENT.sub("", code)))
    yield from _CALL.findall(code)
    yield from _KEYWORD_ARGUMENT.findall(code)
    if language in _SHELLS:
        for command in re.split(r"\n|[|;&]+|\$\(", code.replace("\\\n", " ")):
            yield from _in_command(command.split(), example)


def _in_command(words: list[str], example: set[str]) -> Iterator[str]:
    while words and (words[0] in _PREFIXES or "=" in words[0]):
        words = words[1:]
    if not words or words[0] in _EVERYDAY | _GRAMMAR or not re.fullmatch(r"[A-Za-z][\w-]*", words[0]):
        return
    yield words[0]
    yield from _OPTION.findall(" ".join(words[1:]))
    if len(words) > 1 and re.fullmatch("[a-z][a-z-]+", words[1]) and words[1] not in example:
        yield words[1]  # a subcommand, unless the example has a thing of that name
