"""The embedded model: fetched once, and served by llama.cpp inside this process on a loopback address."""

import os
import re
import secrets
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock

from editor_agent.errors import MissingExtra, RunStopped, UsageError
from editor_agent.language import Language, one_line
from editor_agent.messages import say
from editor_agent.progress import Reporter
from editor_agent.services import Service

ENGLISH_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MULTILINGUAL_MODEL = "unsloth/Qwen3-4B-Instruct-2507-GGUF"

_servers: dict[str, tuple[Any, Service]] = {}


def default_model(language: Language) -> str:
    return ENGLISH_MODEL if language == "en" else MULTILINGUAL_MODEL


def require_packages() -> None:
    if not all(map(find_spec, ("xllamacpp", "huggingface_hub", "gguf"))):
        raise MissingExtra("local", say("embedded-model-wanted"))


def serve(name: str, window: int, report: Reporter) -> Service:
    """`name` is a GGUF file, `owner/repository`, or `owner/repository:part-of-a-file-name`."""
    if name not in _servers:
        require_packages()
        import xllamacpp

        key = secrets.token_hex(16)
        params = xllamacpp.CommonParams()
        params.model.path = str(_model_file(name, report))
        params.port, params.api_keys, params.verbosity, params.warmup = 0, [key], -1, False
        params.n_ctx, params.n_parallel, params.cache_ram_mib = window, 1, 0
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = min(cores, 8)
        try:
            server = xllamacpp.Server(params)
        except RuntimeError as error:
            raise UsageError(say("model-unloadable", path=params.model.path, cause=error)) from error
        _servers[name] = server, Service("local", f"{server.listening_address}/v1", key)
    return _servers[name][1]


def model_folder(name: str) -> Path:
    from huggingface_hub import cached_assets_path

    return cached_assets_path("editor-agent", name.replace(":", "--"), "model")


def _model_file(name: str, report: Reporter) -> Path:
    if (path := Path(name).expanduser()).is_file():
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise UsageError(say("not-gguf", name=name))
        return path
    found = re.fullmatch(r"(\w[\w.-]*/\w[\w.-]*)(?:[:/](.+))?", name)
    if not found or found[1].endswith(".gguf"):
        raise UsageError(say("not-gguf-or-repository", name=repr(name)))
    folder = model_folder(name)
    with FileLock(folder / "lock"):
        if not (folder / "ready").exists():
            _fetch(found[1], found[2] or "", folder, report)
            (folder / "ready").touch()
    return min(folder.rglob("*.gguf"))


def _fetch(repository: str, wanted: str, folder: Path, report: Reporter) -> None:
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, list_repo_files

    from editor_agent.models.conversion import SMOLLM2_FILES, convert_smollm2

    try:
        files = list_repo_files(repository)
        convert = repository.startswith("HuggingFaceTB/SmolLM2") and "model.safetensors" in files
        names = SMOLLM2_FILES if convert else choose_files(repository, files, wanted)
        size = sum(get_hf_file_metadata(hf_hub_url(repository, name)).size or 0 for name in names) / 1e9
        report("notice", say("model-downloading", repository=repository, size=f"{size:.1f}", folder=folder), bar=True)
        for name in names:
            hf_hub_download(repository, name, local_dir=folder / "download")
    except (OSError, httpx2.HTTPError) as error:
        cause = one_line(str(error))[:200]
        raise RunStopped(say("download-failed", repository=repository, cause=cause)) from error
    if convert:
        report("notice", say("model-packing"))
        convert_smollm2(folder / "download", folder / "model.gguf")
        shutil.rmtree(folder / "download")


def choose_files(repository: str, names: list[str], wanted: str) -> list[str]:
    """One quantisation, with all its parts."""
    models = sorted(name for name in names if name.endswith(".gguf") and "mmproj" not in name)
    for part in [wanted] if wanted else ["q4_k_m", "q4", ""]:
        for name in models:
            if part.lower() in name.lower():
                stem = re.sub(r"-\d+-of-\d+\.gguf$", "-0", name)
                return [other for other in models if other.startswith(stem)]
    if wanted:
        raise UsageError(say("repository-without-that-gguf", repository=repository, wanted=wanted))
    raise UsageError(say("repository-without-gguf", repository=repository))
