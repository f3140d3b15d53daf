"""Times ONNX Runtime on one core, in F32 and int8, with all-MiniLM-L6-v2.

    pip install "tokenizers>=1" onnxruntime numpy huggingface_hub
    python embed_onnx.py DIR
    CTX_PEER_DATA=DIR go test -run - -bench Passages ./vector/encoder

DIR/texts.jsonl has a "text" on each line, as a BEIR corpus does. The F32
vectors go to DIR/reference.f32, for the Go benchmark to compare with. Each rate
is that of the better batch size, with texts sorted by length and tokenized
beforehand, in CPU time.
"""

import json
import pathlib
import sys
import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

REPO = "Xenova/all-MiniLM-L6-v2"


def embed(session, inputs, batch):
    vectors = np.zeros((len(inputs), 384), np.float32)
    order = sorted(range(len(inputs)), key=lambda i: len(inputs[i]))
    for at in range(0, len(order), batch):
        rows = order[at : at + batch]
        ids = np.zeros((len(rows), len(inputs[rows[-1]])), np.int64)
        for row, i in zip(ids, rows):
            row[: len(inputs[i])] = inputs[i]
        mask = (ids > 0).astype(np.int64)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        vectors[rows] = np.einsum("btd,bt->bd", states, mask.astype(np.float32))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


folder = pathlib.Path(sys.argv[1])
tokenizer = Tokenizer.from_file(hf_hub_download(REPO, "tokenizer.json"))
tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=256)
compiled = tokenizer.compile()
inputs = [compiled.encode(json.loads(line)["text"]).ids for line in (folder / "texts.jsonl").open()]
tokens = sum(map(len, inputs))
print(f"{len(inputs)} texts, {tokens} tokens")

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
reference = None
for name, file in ("F32", "onnx/model.onnx"), ("int8", "onnx/model_quantized.onnx"):
    session = onnxruntime.InferenceSession(hf_hub_download(REPO, file), options)
    seconds = []
    for batch in 1, 8:
        start = time.process_time()
        vectors = embed(session, inputs, batch)
        seconds.append(time.process_time() - start)
    reference = vectors if reference is None else reference
    print(f"{name}: {tokens / min(seconds):.0f} tokens/s, mean cosine {(vectors * reference).sum(1).mean():.4f}")
reference.tofile(folder / "reference.f32")
