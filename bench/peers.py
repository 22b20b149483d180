"""Times one peer in process, on the model that Dossier uses, and prints JSON.

Usage: peers.py lancedb|chroma CORPUS_SET QUERY_SET CACHE MOST_UNITS
       peers.py onnx < TEXTS.json

A query's time includes its embedding, on ONNX Runtime's int8 model, and gives the
best 100. The load rate leaves embedding out.
"""

import gzip
import json
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
DEPTH = 100

Vectors = np.ndarray[Any, np.dtype[np.float32]]
Search = Callable[[str, Vectors], object]


class Embedder:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        # Spinning threads would take the cores from the search that follows.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"), options)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.enable_padding()
        self.tokenizer.enable_truncation(256)

    def batch(self, texts: list[str]) -> Vectors:
        ids = np.array([encoding.ids for encoding in self.tokenizer.encode_batch(texts)])
        mask = np.sign(ids)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums = np.einsum("btd,bt->bd", self.session.run(None, inputs)[0], mask.astype(np.float32))
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

    def lengths(self, texts: list[str]) -> list[int]:
        return [len(self.tokenizer.encode(text).ids) for text in texts]

    def many(self, texts: list[str]) -> Vectors:
        """Batches texts of like length, so that little is padding."""
        vectors = np.zeros((len(texts), 384), np.float32)
        for rows in np.array_split(np.argsort(self.lengths(texts)), len(texts) // 16 + 1):
            vectors[rows] = self.batch([texts[row] for row in rows])
        return vectors

    def corpus(self, texts: list[str], cache: Path) -> Vectors:
        if not cache.exists():
            np.save(cache, self.many(texts))
        return np.asarray(np.load(cache), np.float32)


def time_embedder(texts: list[str]) -> None:
    embedder = Embedder()
    embedder.many(texts[:16])
    start = time.perf_counter()
    embedder.many(texts)
    print(json.dumps({"seconds": time.perf_counter() - start, "tokens": sum(embedder.lengths(texts))}))


def lancedb(folder: str, texts: list[str], vectors: Vectors) -> Search:
    from lancedb import connect

    rows = [{"id": i, "text": text, "vector": vectors[i]} for i, text in enumerate(texts)]
    table = connect(folder).create_table("units", rows)
    table.create_fts_index("text")
    if len(texts) > 20_000:  # below this, its exact scan is the faster
        table.create_index(metric="cosine", index_type="IVF_HNSW_SQ")

    def search(text: str, vector: Vectors) -> object:
        query = table.search(query_type="hybrid").vector(vector).text(text.replace('"', " "))
        return query.distance_type("cosine").limit(DEPTH).to_arrow()

    return search


def chroma(folder: str, texts: list[str], vectors: Vectors) -> Search:
    from chromadb import PersistentClient, Settings

    client = PersistentClient(folder, Settings(anonymized_telemetry=False))
    collection = client.create_collection("units", metadata={"hnsw:space": "cosine"}, embedding_function=None)
    ids = [str(i) for i in range(len(texts))]
    for start in range(0, len(texts), 5000):
        part = slice(start, start + 5000)
        collection.add(ids[part], vectors[part], documents=texts[part])
    return lambda _, vector: collection.query(vector, n_results=DEPTH)


def read(folder: str, name: str) -> list[dict[str, Any]]:
    with gzip.open(Path(folder, f"{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def main(peer: str, corpus_set: str, query_set: str, cache: str, most_units: str) -> None:
    units, embedder = read(corpus_set, "corpus")[: int(most_units)], Embedder()
    texts = [f"{unit['author']}: {unit['text']}" if "author" in unit else unit["text"] for unit in units]
    vectors = embedder.corpus(texts, Path(cache, f"{Path(corpus_set).name}.npy"))
    scopes: dict[str | None, list[int]] = defaultdict(list)
    for row, unit in enumerate(units):
        scopes[unit.get("scope")].append(row)

    queries, waits, loading = read(query_set, "queries"), [], 0.0
    for scope, rows in scopes.items():
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            search = {"lancedb": lancedb, "chroma": chroma}[peer](folder, [texts[row] for row in rows], vectors[rows])
            loading += time.perf_counter() - start
            for text in (query["text"] for query in queries if scope in (None, query["scope"])):
                start = time.perf_counter()
                search(text, embedder.batch([text])[0])
                waits.append(1000 * (time.perf_counter() - start))
    print(json.dumps({"p50": np.percentile(waits, 50), "p95": np.percentile(waits, 95), "load": len(units) / loading}))


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    if sys.argv[1] == "onnx":
        time_embedder(json.load(sys.stdin))
    else:
        main(*sys.argv[1:])
