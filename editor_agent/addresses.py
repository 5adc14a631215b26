"""Which addresses an article may use, and what of one may be published."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from urllib.parse import urlsplit, urlunsplit

from editor_agent.errors import UsageError
from editor_agent.language import UNSPACED
from editor_agent.messages import say

# What a query may say which page is meant. Any other part of it may be a token or a signature.
_NAMES_A_PAGE = re.compile(
    r"(?i)(?:p|v|page|page_?id|(?:cur|old|[a-z])?id|(?:article|news|post)_?id|title|q|lang|hl)=.*"
)
_FORUM = re.compile(
    r"(?i)//(?:[^/]*\.)?(?:(?:reddit|quora|zhihu|v2ex|douban|hupu|stackoverflow|stackexchange|mobile01)\.com"
    r"|news\.ycombinator\.com|tieba\.baidu\.com|lobste\.rs|ptt\.cc|dcard\.tw)(?:[:/]|$)"
    r"|//(?:www\.)?(?:forums?|community|discuss|discourse|bbs)\.[^/]+\.[^/]"
    r"|//[^/]+(?:/[^/?]+)*?/(?:(?:forums?|bbs|threads|discussions)/|(?:viewtopic|showthread)\.php)"
)
_CAMPAIGN = re.compile(r"utm_\w+=|ref=")
# Chinese goes on after an address with no space, so its characters belong to one only where a name may begin.
_ADDRESS = re.compile(rf"(?i)https?://(?:[!#-;=?-Z\\^_a-{{}}~]|[^\W{UNSPACED}]|(?<=[/=_(+#-])[{UNSPACED}]+)+")
_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)*")


def publishable(url: str) -> str:
    """An address that the user gave, without a password or anything else that may let its holder in."""
    parts = urlsplit(url)
    query = "&".join(pair for pair in parts.query.split("&") if _NAMES_A_PAGE.fullmatch(pair))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.partition(";")[0], query, ""))


def bare_address(url: str) -> str:
    """The same for the usual spellings of one page's address."""
    return re.sub(r"(?i)^https?://(www\.)?", "", url).partition("#")[0].rstrip("/")


def is_below(url: str, prefixes: Sequence[str]) -> bool:
    """`prefixes` are bare addresses."""
    return any(re.match(rf"{re.escape(prefix)}([/?]|$)", bare_address(url)) for prefix in prefixes)


def loses_a_part(url: str) -> bool:
    """Whether its publishable part lacks something that may tell which page is meant."""
    parts = urlsplit(url)
    pairs = [pair for pair in parts.query.split("&") if pair and not _CAMPAIGN.match(pair)]
    return ";" in parts.path or not all(map(_NAMES_A_PAGE.fullmatch, pairs))


def by_name(urls: Iterable[str]) -> dict[str, str]:
    """Each by the name that its page goes under: its publishable part, and a number if another has that too."""
    named, seen = {}, Counter[str]()
    for url in dict.fromkeys(urls):
        seen[short := publishable(url)] += 1
        named[short if seen[short] == 1 else f"{short}#{seen[short]}"] = url
    return named


def as_a_link(url: str, printed: str) -> str:
    """The address that is printed for a link, with the link's own campaign tags and place on the page."""
    parts, bare = urlsplit(url), urlsplit(printed)
    tags = [pair for pair in parts.query.split("&") if _CAMPAIGN.match(pair) and pair not in bare.query]
    fragment = "" if "=" in parts.fragment else parts.fragment
    return urlunsplit(bare._replace(query="&".join(filter(None, [bare.query, *tags])), fragment=fragment))


def is_linkable(address: str) -> bool:
    return bool(re.fullmatch(r"(?i)https?://[\w.:-]+(?:[/?#][^\s<>\"]*)?", address))


def addresses_in(text: str) -> list[str]:
    """Each whole, without the brackets around it or the punctuation that follows it."""
    found = []
    for address in _ADDRESS.findall(text):
        depths = accumulate((sign == "(") - (sign == ")") for sign in address)
        end = next((place for place, depth in enumerate(depths) if depth < 0), None)
        found.append(address[:end].rstrip(".,;:!?'*("))
    return [address for address in found if is_linkable(re.sub("(?<=//)[^/]*@", "", address, count=1))]


def is_forum(url: str) -> bool:
    return bool(_FORUM.match(url.partition(":")[2]))


def domain_of(given: str) -> str:
    """From a domain as people type or paste it."""
    text = given.strip().lower().removeprefix("site:")
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        host = (parts.hostname or "").removeprefix("*").strip(".").removeprefix("www.")
        host = host.encode("idna").decode()
    except ValueError:
        host = ""
    if not host or not _DOMAIN.fullmatch(host) or parts.path.strip("/"):
        raise UsageError(say("site-not-a-domain", given=repr(given)))
    return host


def is_allowed(url: str, sites: Sequence[str], not_sites: Sequence[str]) -> bool:
    """A domain takes in those under it."""
    if not sites and not not_sites:
        return True
    try:
        host = (urlsplit(url).hostname or "").rstrip(".").encode("idna").decode()
    except ValueError:
        return False

    def is_among(domains: Sequence[str]) -> bool:
        return any(host == domain or host.endswith(f".{domain}") for domain in domains)

    return (not sites or is_among(sites)) and not is_among(not_sites)
