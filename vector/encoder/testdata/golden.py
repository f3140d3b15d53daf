"""Writes golden.json: the reference's token ids and vectors for the texts below.

    pip install "tokenizers>=1" onnxruntime numpy safetensors huggingface_hub
    python golden.py > golden.json

MiniLM's vectors come from ONNX Runtime in F32. E5's come from the NumPy forward
pass here, which must first agree with ONNX Runtime on MiniLM.
"""

import base64
import json
import math

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

TEXTS = [
    "why did the push get rejected",
    "ok",
    "",
    "The remote refused the update because the branch is behind; rebase, then push again.",
    "Crème brûlée at the Café Zoë in São Paulo, naïve Ångström, İstanbul, Straße, ΟΔΥΣΣΕΥΣ",
    "cafe\u0301 with a combining accent, \ufb01ne ligature, ＦＵＬＬ width, x² ½",
    "数据库迁移失败了，请重试。テストが落ちました。한국어 문장도 있습니다",
    "Почему сборка сломалась? لماذا فشل البناء हिन्दी में प्रश्न",
    "ship it 🚀🎉 looks good👍🏽 to me 👩\u200d💻 ❤️",
    'func (s *Store) Get(key string) ([]byte, error) {\n\tif v, ok := s.items[key]; ok {\n\t\treturn v, nil\n\t}\n\treturn nil, fmt.Errorf("no %q", key)\n}',
    "TypeError: Cannot read properties of undefined (reading 'map') at renderList (src/components/List.tsx:42:17)",
    "$ git log --oneline -3 && echo `date` | tr a-z A-Z > ~/out.txt # 9f2c1ab^..HEAD",
    "zero\u200bwidth, soft\u00adhyphen, no\u00a0break,\r\nbell\x07 nul\x00 feed\x0cpage \ufffd \ue000 “quotes” — dash… €5 ±2",
    "a word of " + "x" * 100 + " and one of " + "y" * 101 + " letters",
    " ".join(f"Step {i}: the worker takes job {i * 37}, locks its row and retries after a timeout." for i in range(40)),
]


def tokenize(model, prefix, limit):
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=limit)
    compiled = tokenizer.compile()
    return [[int(i) for i in compiled.encode(prefix + text).ids] for text in TEXTS]


def forward(w, ids, heads=12):
    def linear(x, name):
        return x @ w[name + ".weight"].T + w[name + ".bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * w[name + ".LayerNorm.weight"] + w[name + ".LayerNorm.bias"]

    words, positions, types = (w[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type"))
    x = norm(words[ids] + positions[: len(ids)] + types[0], "embeddings")
    for i in range(sum(name.endswith("query.bias") for name in w)):
        at = f"encoder.layer.{i}."
        q, k, v = (linear(x, at + "attention.self." + n).reshape(len(ids), heads, -1).swapaxes(0, 1) for n in ("query", "key", "value"))
        scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = norm(x + linear(mixed, at + "attention.output.dense"), at + "attention.output")
        inner = linear(x, at + "intermediate.dense")
        inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
        x = norm(x + linear(inner, at + "output.dense"), at + "output")
    return x


def pooled(states):
    """Signed bytes keep the file small, and cost the cosine under 0.0001."""
    mean = states.mean(0)
    return base64.b64encode(np.round(mean / abs(mean).max() * 127).astype(np.int8).tobytes()).decode()


minilm, e5 = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
minilm_weights, e5_weights = (load_file(hf_hub_download(m, "model.safetensors")) for m in (minilm, e5))
lines = []
for text, ids, e5_ids in zip(TEXTS, tokenize(minilm, "", 256), tokenize(e5, "passage: ", 512)):
    row = np.array([ids])
    states = session.run(None, {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)})[0][0]
    assert abs(states - forward(minilm_weights, ids)).max() < 1e-3
    vectors = {minilm: pooled(states), e5: pooled(forward(e5_weights, e5_ids))}
    lines.append(json.dumps({"text": text, "ids": ids, "vectors": vectors}, separators=(",", ":")))
print("[\n" + ",\n".join(lines) + "\n]")
