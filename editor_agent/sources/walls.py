"""A site may answer 200 with a bot check, a cookie wall, a paywall or an empty shell in place of the page."""

import re

from editor_agent.language import length
from editor_agent.language.wording import overlap, term_set
from editor_agent.messages import say
from editor_agent.sources.readers import Unreadable

_SHORT = 250  # words; a longer page is not a wall
_WALL = re.compile(
    r"(?i)(?:enable|turn on|requires?|need) (?:java ?script|cookies)|javascript is (?:disabled|required)"
    r"|checking your browser|(?:are you|you are|you['’]re)(?: not)? a (?:human|robot)|you are (?:a )?human|captcha"
    r"|unusual (?:traffic|activity)|access (?:is |has been )?denied|just a moment|ad ?blocker|page not found"
    r"|(?:we|site|partners) uses? cookies|accept (?:all )?cookies|we value your privacy"
    r"|(?:subscribe|sign in|log in|register)(?: now)? to (?:continue|read|keep|unlock)"
    r"|already a subscriber|subscribers only"
    r"|人机验证|安全验证|访问(?:验证|异常|受限)|环境异常|(?:登录|订阅|付费)后?(?:继续|即可)?(?:阅读|查看)"
    r"|(?:启用|开启) ?javascript"
    r"|cookies? (?:akzeptieren|zustimmen)|weiterlesen mit|suscríbete para"
)
_ON_THE_SUBJECT = 0.4  # the share of the snippet's or the query's terms that the page must have


def refuse_wall(text: str, snippet: str = "", query: str = "") -> None:
    """Raises Unreadable for a wall. `snippet` is what a search saw on the page, and is empty for a user's address."""
    subject = max((overlap(words, [text]) for words in (snippet, query) if term_set(words)), default=1.0)
    is_short = len(text) < 20 * _SHORT and length(text) < _SHORT
    if is_short and (wall := _WALL.search(text)) and not term_set(wall[0]) <= term_set(query):
        is_a_mere_line = length(text) > 80 and subject > 0.8 and re.search("(?i)cookie|javascript", wall[0])
        if not is_a_mere_line:
            raise Unreadable(say("wall", words=wall[0]))
    if snippet and subject < _ON_THE_SUBJECT:
        raise Unreadable(say("not-the-page-searched"))
    if snippet and not any(length(line) >= 8 for line in text.splitlines()):
        raise Unreadable(say("no-prose"))
