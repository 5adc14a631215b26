"""`doctor` tries all that an article needs of the model, and each service that is set up. Its report holds no key."""

import platform
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from langchain_core.messages import AIMessage, ToolMessage

from editor_agent.article import Passage, Source, Usage
from editor_agent.assignment import assign
from editor_agent.cli.display import dollars, print_json
from editor_agent.env_file import misspelt_names
from editor_agent.errors import ArticleError, Outage, UsageError
from editor_agent.factcheck import check_claims
from editor_agent.messages import Message
from editor_agent.models import embedded
from editor_agent.models.chat import Listener, Model
from editor_agent.models.images import image_service
from editor_agent.runs.attempt import cause_of
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.sources.fetcher import read_page
from editor_agent.sources.mcp_servers import tools_of
from editor_agent.sources.readers import Unreadable
from editor_agent.sources.search import Hit, Search
from editor_agent.storage.output_folder import OutputFolder
from editor_agent.writer import tools
from editor_agent.writer.job import Job

_PATIENCE = 60  # seconds for a model's reply
_PASSAGE = Passage.of(Source("Port news"), "The new crane was built in Leeds and shipped to Hull.")
_QUERY = "solar power"
_PAGES = 3  # several pages are tried, since any one site may refuse
_CLAIMS = {"The crane was built in Leeds.": True, "The crane went from Hull to Leeds.": False}


@dataclass(frozen=True)
class Trial:
    name: str
    run: Callable[[Job], str]  # gives what it found
    advice: str = ""  # for when it fails
    needs: str = ""  # the trial without which it is not worth making


def doctor(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    if not args.json:
        libraries = ", ".join(f"{name} {version(name)}" for name in ("editor-agent", "langgraph", "langchain-openai"))
        print(f"{libraries}; Python {platform.python_version()} on {platform.system()}")
    findings, failed = [], set()
    hurried = replace(settings, model_timeout=min(settings.model_timeout, _PATIENCE))
    with Workspace.scratch(hurried) as workspace:
        for trial in _trials(settings, outputs):
            if trial.needs in failed:
                failed.add(trial.name)
                continue
            job = workspace.job(assign("doctor", lang="en"))  # a job for each, so a refused key stops one trial
            job.ledger.patient = False
            try:
                finding = trial.run(job)
            except Exception as error:  # a fault of ours belongs in the report too
                finding = _finding(cause_of(error, settings), trial.advice)
                failed.add(trial.name)
            findings.append({"name": trial.name, "ok": trial.name not in failed, "finding": finding})
            if not args.json:
                print(f"{'MEND' if trial.name in failed else 'ok':<5}{trial.name:<11}{finding}", flush=True)
        spent = sum(job.ledger.usage().values(), Usage())
    if args.json:
        print_json(findings)
    else:
        print(f"The trials cost {dollars(spent.cost)}")
    return 2 if failed else 0


def _finding(cause: str, advice: str) -> str:
    names_its_setting = isinstance(cause, Message) and "variable" in cause.values
    return cause if names_its_setting or not advice else f"{cause}; {advice}"


def _trials(settings: Settings, outputs: OutputFolder) -> Iterator[Trial]:
    if misspelt_names():
        yield Trial(".env", _names)
    if settings.embedded:
        yield Trial("model", _embedded, "or set a key in .env")
    else:
        yield Trial("model", _model, f"{_see(settings, settings.provider)} and EDITOR_MODEL")
        another = "choose another model with EDITOR_MODEL"
        yield Trial("tools", _tools, f"articles would be written from their first search alone; {another}", "model")
        yield Trial("stream", _stream, f"`revise` and the desk's chat need it; {another}", "tools")
    if settings.own_judge:
        yield Trial("judge", _judge, f"{_see(settings, settings.own_judge.provider)} and EDITOR_JUDGE_MODEL")
    elif settings.judge:
        yield Trial("judge", _judge, "choose another with EDITOR_JUDGE_MODEL or EDITOR_MODEL", "model")
    others = [name for name in settings.engines if name not in (settings.search_engine, "wikipedia")]
    yield Trial("search", partial(_search, settings.search_engine), _see(settings, settings.search_engine))
    if settings.search_engine != "wikipedia":  # whose pages come by its API
        yield Trial("page", _page, "articles would rest on snippets; see your network and its proxy", "search")
    for name in others:
        yield Trial(name, partial(_search, name), _see(settings, name))
    if settings.embeddings:
        yield Trial("meaning", _meaning, "see EDITOR_EMBEDDINGS")
    if settings.mcp:
        yield Trial("mcp", lambda _: _mcp(Path(settings.mcp)), "or unset EDITOR_MCP")
    if settings.services["wordpress"].url:
        yield Trial("wordpress", _wordpress)
    if settings.wechat_app:
        yield Trial("wechat", _wechat)
    yield Trial("cover", _cover, "set it, or unset EDITOR_IMAGE_MODEL")
    yield Trial("output", lambda _: _output(outputs), "see --output")


def _names(_: Job) -> str:
    raise UsageError("; ".join(f"{name} is no setting: is it {meant}?" for name, meant in misspelt_names().items()))


def _see(settings: Settings, name: str) -> str:
    service = settings.services[name]
    key = f"{service.variable}_API_KEY, " if service.key else ""
    return f"see {key}{service.variable}_BASE_URL"


def _embedded(job: Job) -> str:
    embedded.require_packages()
    name = job.model.name
    held = "" if job.settings.judge else "; it is no judge, so its articles are held for review"
    return f"embedded {name}, not loaded for this trial{held}"


def _model(job: Job) -> str:
    """A free key may have only twenty requests a day. So when all is well, this trial and the next two make two
    calls between them, and the ledger gives each reply again to the trial that follows."""
    model, settings = job.model, job.settings
    try:
        _first_turn(model)
    except Outage:
        raise
    except ArticleError:  # it may only be the tools that it refuses
        model.ask("trial", model.prompt("trial"), str, 20)
    url = settings.services[settings.provider].url
    return f"{settings.provider}:{model.name} answers at {url}; prompts are fitted to {model.window:,} tokens"


def _first_turn(model: Model) -> AIMessage:
    """With the researcher's real tools, which a provider may refuse."""
    return model.turn("trial", model.prompt("trial-tools"), tools.schemas(tools.BUILT_IN), 100)


def _second_turn(model: Model, sum_asked: str, listen: Listener | None) -> None:
    """Answer the model's first tool call, and ask for another."""
    reply = _calling(_first_turn(model))
    answers = [ToolMessage("391", tool_call_id=call["id"]) for call in reply.tool_calls]
    messages = [*model.prompt("trial-tools"), reply, *answers, *model.prompt("trial-tools-again", sum=sum_asked)]
    _calling(model.turn("trial", messages, tools.schemas(tools.BUILT_IN), 100, listen))


def _calling(reply: AIMessage) -> AIMessage:
    if not reply.tool_calls:
        raise UsageError(f"it called no tool, and said {reply.text[:80]!r}")
    return reply


def _tools(job: Job) -> str:
    try:
        _stream(job)
    except (ArticleError, UsageError):  # it may only be the stream that fails
        _second_turn(job.model, "23 * 17", None)
    return "it calls a tool and takes its answer"


def _stream(job: Job) -> str:
    _second_turn(job.model, "17 * 23 + 17", lambda *_: None)
    return "the model also calls tools while it streams"


def _judge(job: Job) -> str:
    checks = check_claims(job.model.judge, [(claim, [_PASSAGE.text]) for claim in _CLAIMS])
    for (claim, is_supported), found in zip(_CLAIMS.items(), checks, strict=True):
        if found.supported != is_supported:
            verdict = "supported" if found.supported else "unsupported"
            raise UsageError(f"given “{_PASSAGE.text}”, it called “{claim}” {verdict}")
    return "it tells a supported sentence from an unsupported one"


def _hits(engine: str, job: Job) -> list[Hit]:
    hits = Search(replace(job.settings, search_engine=engine), "en", job.ledger).find(_QUERY)
    if not hits:
        raise UsageError(f"{engine} found nothing for “{_QUERY}”")
    return hits


def _search(engine: str, job: Job) -> str:
    hits = _hits(engine, job)
    unused = "" if engine == job.settings.search_engine else f"; EDITOR_SEARCH={engine} would use it"
    return f"{engine} gives {len(hits)} results{unused}"


def _page(job: Job) -> str:
    causes = []
    for hit in _hits(job.settings.search_engine, job)[:_PAGES]:
        try:
            read_page(hit.source.url, job.settings.allow_private_urls)
        except Unreadable as error:
            causes.append(f"{hit.source.site}: {error}")
        else:
            return f"it reads a page of {hit.source.site}"
    raise UsageError(f"no page could be read ({'; '.join(causes)})")


def _meaning(job: Job) -> str:
    from editor_agent.sources.meaning import Meaning

    Meaning(job.settings, job.ledger, job.library.output).nearest(["crane"], [_PASSAGE])
    return f"{job.settings.embeddings} gives embeddings"


def _mcp(file: Path) -> str:
    found = tools_of(file)
    advice = f'not known to be read-only, so withheld until a "tools" list names them: {", ".join(found.withheld)}'
    if not found.offered:
        raise UsageError(f"no tool is offered; {advice}" if found.withheld else f"{file} gives no tool")
    offered = f"offered: {', '.join(tool.name for tool in found.offered)}"
    return f"{offered}; {advice}" if found.withheld else offered


def _wordpress(job: Job) -> str:
    from editor_agent.publish.wordpress_api import Api

    api = Api(job.settings)
    api.sign_in()
    return f"{api.url} takes the password"


def _wechat(job: Job) -> str:
    from editor_agent.publish.wechat_api import Api

    api = Api(job.settings)
    api.sign_in()
    api.call("draft/batchget", "item", offset=0, count=1, no_content=1)
    return "it takes the secret, and this machine may use the account's drafts"


def _cover(job: Job) -> str:
    settings = job.settings
    if not settings.image_model:
        return "drawn locally"
    image_service(settings)
    return f"{settings.image_model}, not tried, since a picture costs money"


def _output(outputs: OutputFolder) -> str:
    tempfile.TemporaryFile(dir=outputs.path).close()
    return "the folder can be written to; the run state is in " + ("PostgreSQL" if outputs.prefix else "SQLite")
