"""`doctor`: a report on each trial of the settings, which holds no key."""

import platform
from argparse import Namespace
from dataclasses import replace
from importlib.metadata import version

from editor_agent.article import Usage
from editor_agent.assignment import assign
from editor_agent.cli.display import dollars, print_json
from editor_agent.cli.trials import trials
from editor_agent.messages import Message
from editor_agent.runs.attempt import cause_of
from editor_agent.runs.workspace import Workspace
from editor_agent.settings import Settings
from editor_agent.storage.output_folder import OutputFolder

_PATIENCE = 60  # seconds for a model's reply


def doctor(args: Namespace, settings: Settings, outputs: OutputFolder) -> int:
    if not args.json:
        libraries = ", ".join(f"{name} {version(name)}" for name in ("editor-agent", "langgraph", "langchain-openai"))
        print(f"{libraries}; Python {platform.python_version()} on {platform.system()}")
    findings, failed = [], set()
    hurried = replace(settings, model_timeout=min(settings.model_timeout, _PATIENCE))
    with Workspace.scratch(hurried) as workspace:
        for trial in trials(settings, outputs):
            if trial.needs in failed:
                failed.add(trial.name)
                continue
            job = workspace.job(assign("doctor", lang="en"))  # a new one, so that a refused key stops only its own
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
