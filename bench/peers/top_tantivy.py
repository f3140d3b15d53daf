"""Times tantivy's top 10 by BM25, for BenchmarkTop, which runs it:

    pip install tantivy
    go test -run - -bench Top ./bench -python python

It indexes DIR/texts.jsonl, with stems and positions, and prints the median
milliseconds of each QUERY as a JSON list. Matches are not counted, so tantivy
may prune. A time includes the call from Python, but not parsing the query.
"""

import json
import pathlib
import statistics
import sys
import time

import tantivy

folder, queries = pathlib.Path(sys.argv[1]), sys.argv[2:]
schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem").build()
(folder / "tantivy").mkdir()
index = tantivy.Index(schema, path=str(folder / "tantivy"))
writer = index.writer(heap_size=1 << 30, num_threads=1)
with open(folder / "texts.jsonl", encoding="utf-8") as lines:
    for line in lines:
        writer.add_document(tantivy.Document(text=json.loads(line)))
writer.commit()
writer.wait_merging_threads()
index.reload()
searcher = index.searcher()


def milliseconds(query: tantivy.Query) -> float:
    start = time.perf_counter()
    searcher.search(query, 10, count=False)
    return (time.perf_counter() - start) * 1000


parsed = [index.parse_query(text, ["text"]) for text in queries]
if not all(searcher.search(query, 10).hits for query in parsed):
    sys.exit("a query has no hits")
rounds = [[milliseconds(query) for query in parsed] for _ in range(21)]
print(json.dumps([statistics.median(times) for times in zip(*rounds)]))
