"""Writes golden.json: the reference's token ids and vectors for the texts below.

    pip install torch transformers
    python golden.py > golden.json

Both come from the transformers library, in F32. Texts are stripped first, as
sentence-transformers does.
"""

import base64
import json

import torch
from transformers import AutoModel, AutoTokenizer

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
    "Warum schlägt der Build fehl? ¿Por qué falló? Tại sao bản dựng bị lỗi? ทำไมการสร้างล้มเหลว למה הבנייה נכשלה",
    "  ---- ===== 1000000 a\t\tb \u3000 ▁c ㍿ ﷺ ™ ｶ 𓀀𓀁 unknown𓀂 \n",
    "a word of " + "x" * 100 + " and one of " + "y" * 101 + " letters",
    " ".join(f"Step {i}: the worker takes job {i * 37}, locks its row and retries after a timeout." for i in range(40)),
]


# For each model: its revision, the prefix of a passage, its most tokens, and its pooling.
MODELS = {
    "ibm-granite/granite-embedding-107m-multilingual": ("d6cffd338414d6a1c1f5decfad5fec62eebc90d5", "", 512, "cls"),
    "sentence-transformers/all-MiniLM-L6-v2": ("1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "", 256, "mean"),
    "intfloat/e5-small-v2": ("ffb93f3bd4047442299a41ebb6fa998a38507c52", "passage: ", 512, "mean"),
}


def encode(vector):
    """Signed bytes keep the file small, and cost the cosine under 0.0002."""
    return base64.b64encode((vector / vector.abs().max() * 127).round().to(torch.int8).numpy().tobytes()).decode()


goldens = [{"text": text, "ids": {}, "vectors": {}} for text in TEXTS]
for name, (revision, prefix, limit, pooling) in MODELS.items():
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModel.from_pretrained(name, revision=revision).float().eval()
    for golden in goldens:
        inputs = tokenizer((prefix + golden["text"]).strip(), truncation=True, max_length=limit, return_tensors="pt")
        with torch.no_grad():
            states = model(**inputs).last_hidden_state[0]
        golden["vectors"][name] = encode(states[0] if pooling == "cls" else states.mean(0))
        if not prefix:  # E5 has MiniLM's vocabulary
            golden["ids"][name] = inputs["input_ids"][0].tolist()
print("[\n" + ",\n".join(json.dumps(golden, separators=(",", ":")) for golden in goldens) + "\n]")
