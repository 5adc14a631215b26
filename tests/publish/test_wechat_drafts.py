"""Against a stand-in that answers as WeChat's documents say."""

import email
import io
import json
import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
import requests
import responses
from PIL import Image

from editor_agent.article import Sentence
from editor_agent.cli import run
from editor_agent.errors import RunStopped
from editor_agent.look import Look
from editor_agent.publish.dispatch import publish
from editor_agent.publish.takedown import withdraw
from editor_agent.publish.wechat_drafts import WeChat
from editor_agent.settings import Settings
from tests.publish.articles import CREDIT_LINKS, add, edit, illustrate

SETTINGS = Settings.load({"WECHAT_APP_ID": "wx01", "WECHAT_APP_SECRET": "the-secret"})
NO_DRAFT = {"errcode": 40007, "errmsg": "invalid media_id"}
OK = {"errcode": 0, "errmsg": "ok"}


class Account:
    def __init__(self):
        self.drafts, self.uploads, self.token, self.faults = {}, [], "token-1", {}

    def answer(self, request):
        route, query = urlsplit(request.url).path.removeprefix("/cgi-bin/"), parse_qs(urlsplit(request.url).query)
        fault = self.faults.pop(route, None)
        if route != "stable_token" and query["access_token"] != [self.token]:
            fault = {"errcode": 42001, "errmsg": "access_token expired"}
        answer = fault if isinstance(fault, dict) else self.carry_out(route, request, query)
        if fault == "drop":
            raise requests.ConnectionError(request.url)
        return 200, {"Content-Type": "text/plain"}, json.dumps(answer, ensure_ascii=False).encode()

    def carry_out(self, route, request, query):
        if route in ("material/add_material", "media/uploadimg"):
            head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
            [part] = email.message_from_bytes(head + request.body).get_payload()
            data = part.get_payload(decode=True)
            assert part.get_param("name", header="content-disposition") == "media" and len(data) < 10**6
            assert Image.open(io.BytesIO(data)).format in ("JPEG", "PNG")
            self.uploads.append(route)
            url = f"http://mmbiz.qpic.cn/{len(self.uploads)}"
            return (
                {"media_id": f"cover-{len(self.uploads)}", "url": url}
                if query.get("type") == ["image"]
                else {"url": url}
            )
        body = json.loads(request.body)
        key = body.get("media_id")
        if route == "stable_token":
            assert body == {"grant_type": "client_credential", "appid": "wx01", "secret": "the-secret"}
            return {"access_token": self.token, "expires_in": 7200}
        assert b"\\u" not in request.body
        if route == "draft/batchget":
            items = [{"media_id": id, "content": {"news_item": [each]}} for id, each in self.drafts.items()]
            return {"item": items[::-1][body["offset"] :][: min(20, body["count"])]}
        if route == "draft/add":
            [article] = body["articles"]
            self.drafts[key := f"draft-{len(self.drafts)}"] = self.as_kept(article)
            return {"media_id": key}
        if key not in self.drafts:
            return NO_DRAFT
        if route == "draft/update":
            self.drafts[key] = self.as_kept(body["articles"])
        if route == "draft/delete":
            del self.drafts[key]
        return {"news_item": [self.drafts[key]]} if route == "draft/get" else OK

    def as_kept(self, article):
        assert article["thumb_media_id"].startswith("cover") and len(article["title"]) <= 32
        content = article["content"].replace(' src="http:', ' data-src="https:')
        return article | {"content": content, "digest": article["digest"] or "The first words"}


@pytest.fixture
def account():
    account = Account()
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        mock.add_callback("POST", re.compile(r"https://api\.weixin\.qq\.com/.*"), account.answer)
        mock.add_passthru("http://127.0.0.1")
        yield account


def results(outputs, *slugs, **options):
    return [outcome.result for outcome in publish(WeChat(SETTINGS, outputs), slugs, **options)]


def test_a_draft_shows_a_photograph_s_credit_and_the_logo(account, outputs, tmp_path):
    illustrate(outputs, add(outputs))
    Image.new("RGB", (40, 40), "red").save(logo := tmp_path / "logo.png")
    settings = replace(SETTINGS, look=Look("#0b6670", str(logo)))
    assert [outcome.result for outcome in publish(WeChat(settings, outputs))] == ["created"]
    text = account.drafts["draft-0"]["content"]
    assert text.count("mmbiz.qpic.cn") == 3 and text.count("Ann Lee") == 2 and "#0b6670" in text
    assert all(link in text for link in CREDIT_LINKS)


def test_one_draft_gets_the_text_the_cover_and_the_pictures_and_later_the_correction(account, outputs):
    slug = add(outputs, "港口", front={"author": "小王"})
    Image.effect_noise((1500, 1500), 90).save(outputs.path / slug / "quay.webp", lossless=True, quality=0, method=0)
    edit(outputs, slug, "## Traffic", "![码头](quay.webp)\n\n## Traffic")
    assert results(outputs) + results(outputs) == ["created", "unchanged"]
    edit(outputs, slug, "Traffic", "泊位")
    assert results(outputs) == ["updated"]
    [draft] = account.drafts.values()
    assert (draft["title"], draft["author"], draft["digest"]) == ("港口", "小王", "The harbour is busy.")
    assert "泊位" in draft["content"] and "https://mmbiz.qpic.cn/" in draft["content"] and len(account.uploads) == 2
    assert [each.result for each in withdraw(SETTINGS, outputs, slug)] == ["withdrawn"] and not account.drafts


@pytest.mark.parametrize("field", ["content", "digest", "thumb_media_id"])
def test_a_draft_that_was_edited_there_is_left_unless_it_is_forced(field, account, outputs):
    slug = add(outputs)
    results(outputs)
    account.drafts["draft-0"][field] = "Mine"
    edit(outputs, slug, "Traffic", "Berths")
    assert results(outputs) == ["left"] and account.drafts["draft-0"][field] == "Mine"
    assert results(outputs, slug, force=True) == ["updated"]


def test_a_draft_that_was_sent_is_not_made_again(account, outputs):
    slug = add(outputs)
    results(outputs)
    account.drafts.clear()
    edit(outputs, slug, "Traffic", "Berths")
    assert results(outputs) == ["left"] and not account.drafts


def test_a_draft_is_a_place_for_status_publish_and_remove(account, outputs, cli):
    slug = add(outputs)
    results(outputs)
    assert "a draft in WeChat; `withdraw` it first" in cli("remove", slug).stderr
    edit(outputs, slug, "Traffic", "Berths", approve=False)
    [outcome] = publish(WeChat(SETTINGS, outputs))
    assert outcome.outdated and "an earlier version is still a draft" in outcome.notes[-1]
    [entry] = json.loads(cli("status", "--json").stdout)["articles"]
    assert entry["places"] == [{"service": "wechat", "address": "WeChat's drafts", "state": "draft"}]
    assert "withdraw it with that account's settings" in cli("withdraw", slug).stderr
    list(withdraw(SETTINGS, outputs, slug))
    assert not account.drafts and cli("remove", slug).returncode == 0


def test_it_is_known_which_of_many_drafts_have_left(account, outputs, cli):
    slugs = [add(outputs, f"Quay {number}") for number in range(22)]
    results(outputs)
    del account.drafts[next(key for key, draft in account.drafts.items() if draft["title"] == "Quay 3")]
    assert set(results(outputs)) == {"unchanged"}
    states = {
        each["slug"]: each["places"][0]["state"] for each in json.loads(cli("status", "--json").stdout)["articles"]
    }
    assert states == dict.fromkeys(slugs, "draft") | {slugs[3]: "sent"}
    assert "only in WeChat" in cli("remove", slugs[3]).stdout


def test_a_lost_answer_makes_no_second_draft_and_shows_no_token(account, outputs):
    add(outputs)
    account.faults["draft/add"] = "drop"
    [outcome] = publish(WeChat(SETTINGS, outputs))
    assert outcome.result == "failed" and account.token not in outcome.notes[0]
    account.faults["draft/get"] = {"errcode": 42001, "errmsg": "access_token expired"}
    assert results(outputs) == ["updated"] and len(account.drafts) == 1


@pytest.mark.parametrize(
    ("route", "code", "words", "advice"),
    [
        ("stable_token", 40164, "invalid ip 203.0.113.9, not in whitelist", r"allow-list.*203\.0\.113\.9"),
        ("stable_token", 40125, "invalid appsecret the-secret", r"WECHAT_APP_SECRET was refused.* \*\*\*"),
        ("draft/add", 48001, "api unauthorized", "no permission.*export wechat"),
    ],
)
def test_the_account_s_refusals_are_explained(route, code, words, advice, account, outputs):
    add(outputs)
    account.faults[route] = {"errcode": code, "errmsg": words}
    with pytest.raises(RunStopped, match=advice):
        results(outputs)


def test_what_is_too_long_is_never_cut(account, outputs):
    add(outputs, "港" * 33)
    add(outputs, "Cranes", lead=[Sentence("船" * 121)], date="2026-07-01T09:00:00+00:00")
    title, digest = publish(WeChat(SETTINGS, outputs))
    assert (title.result, title.notes) == ("failed", ["the title has 33 characters, and WeChat allows 32"])
    assert digest.result == "created" and "makes its own" in digest.notes[0]


def test_doctor_names_the_allow_list(account, sim, monkeypatch, capsys):
    monkeypatch.setenv("WECHAT_APP_ID", "wx01")
    monkeypatch.setenv("WECHAT_APP_SECRET", "the-secret")
    account.faults["stable_token"] = {"errcode": 40164, "errmsg": "invalid ip 203.0.113.9"}
    for line in ("MEND wechat .*allow-list", "ok   wechat"):
        run(["doctor"])
        assert re.search(line, capsys.readouterr().out)
