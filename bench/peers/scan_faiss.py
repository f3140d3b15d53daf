"""Times FAISS's IndexFlatIP on one core: the top 10, a query at a time.

    pip install faiss-cpu numpy
    python scan_faiss.py DIR VECTORS.f32 ROWS
    CTX_PEER_DATA=DIR go test -run - -bench Search ./vector

VECTORS.f32 and DIR/queries.f32 hold raw vectors of 384 numbers, such as
embed_onnx.py writes. If there are fewer than ROWS, each missing row is a blend
of two real ones, a + 0.7 b at unit length. The rows go to DIR/rows.f32, for the
Go benchmark to search.
"""

import pathlib
import statistics
import sys
import time

import faiss
import numpy as np

folder, count = pathlib.Path(sys.argv[1]), int(sys.argv[3])
real = np.fromfile(sys.argv[2], np.float32).reshape(-1, 384)[:count]
queries = np.fromfile(folder / "queries.f32", np.float32).reshape(-1, 384)
first, second = np.random.default_rng(1).integers(len(real), size=(2, count - len(real)))
rows = np.concatenate([real, real[first] + 0.7 * real[second]])
faiss.normalize_L2(rows)
rows.tofile(folder / "rows.f32")

faiss.omp_set_num_threads(1)
index = faiss.IndexFlatIP(384)
index.add(rows)
seconds = []
for query in queries[:30]:
    start = time.process_time()
    index.search(query[None], 10)
    seconds.append(time.process_time() - start)
print(f"{count} rows, {len(real)} of them real: median {statistics.median(seconds) * 1000:.1f} ms")
