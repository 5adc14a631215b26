"""A real multilingual embedding model in numpy, for the simulator to serve. `python -m tests.embedder` fetches it."""

from functools import cache

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from tests.simulator import Reply

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, HEADS, MAX_TOKENS = 12, 12, 128


@cache
def load(fetch=False):
    weights = hf_hub_download(MODEL, "model.safetensors", local_files_only=not fetch)
    tokenizer = hf_hub_download(MODEL, "tokenizer.json", local_files_only=not fetch)
    return load_file(weights), Tokenizer.from_file(tokenizer).compile()


@cache
def embed(text):
    """BERT's encoder, and the mean over the tokens."""
    weights, tokenizer = load()
    ids = tokenizer.encode(text).ids[:MAX_TOKENS]

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = weights["embeddings.word_embeddings.weight"][ids] + weights["embeddings.token_type_embeddings.weight"][0]
    x = normed(x + weights["embeddings.position_embeddings.weight"][: len(ids)], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        attention = np.exp(scores - scores.max(-1, keepdims=True))
        heard = (attention / attention.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
        x = normed(x + dense(heard, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        gelu = wide * (1 + np.tanh(0.7978846 * (wide + 0.044715 * wide * wide * wide))) / 2
        x = normed(x + dense(gelu, f"{layer}.output.dense"), f"{layer}.output")
    return x.mean(0).tolist()


def script(request):
    if request.kind != "embeddings":
        return None
    data = [{"index": i, "embedding": embed(text)} for i, text in enumerate(request.body["input"])]
    return Reply({"data": data, "model": MODEL, "usage": {"prompt_tokens": 0, "total_tokens": 0}})


if __name__ == "__main__":
    load(fetch=True)
