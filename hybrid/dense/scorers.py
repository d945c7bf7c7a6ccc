"""The two ways to run a reranker: its ONNX export, and sentence-transformers, which defines it."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from hybrid.dense.runtimes import CORES, NO_CODE_NO_NETWORK, open_export

_RUSSIAN_PIECE = re.compile("[а-яё]{3}", re.IGNORECASE)
_MIN_RUSSIAN_PIECES = 1000
_VOCABULARY_STEP = 10


class OnnxScorer:
    """One pair a call and one thread a core, so a score does not depend on its neighbours."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        self._session, self._tokenizer = open_export(folder)
        self._tokenizer.enable_truncation(max_tokens)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._threads = ThreadPoolExecutor(CORES)

    def score(self, query: str, texts: list[str]) -> list[float]:
        return list(self._threads.map(partial(self._score_one, query), texts))

    def _score_one(self, query: str, text: str) -> float:
        pair = self._tokenizer.encode(query, text)
        values = {"tokens": pair.ids, "segments": pair.type_ids}
        return float(
            self._session.run(None, {name: np.array([values[name]], np.int64) for name in self._inputs})[0].item()
        )


class ReferenceScorer:
    def __init__(self, source: str, max_tokens: int, **options: Any) -> None:
        import torch
        from sentence_transformers import CrossEncoder

        # Logits, since a sigmoid rounds the best hits to the same score.
        self.model = CrossEncoder(source, activation_fn=torch.nn.Identity(), **NO_CODE_NO_NETWORK, **options)
        self.max_tokens = self.model.max_seq_length = min(max_tokens, self.model.max_seq_length or max_tokens)

    @property
    def is_reranker(self) -> bool:
        """Any encoder loads as a cross-encoder, with a random last layer where it has none."""
        trained_as = self.model.config.architectures or [""]
        has_head = len(self.model) > 1 or trained_as[0].endswith("ForSequenceClassification")
        return bool(has_head and self.model.num_labels == 1)

    @property
    def reads_russian(self) -> bool:
        """An English vocabulary spells Russian letter by letter; a multilingual one has thousands of its syllables."""
        tokenizer = self.model.tokenizer
        # Decoded, since a byte-level vocabulary does not hold letters as they are written.
        pieces = tokenizer.batch_decode([[token] for token in range(0, len(tokenizer), _VOCABULARY_STEP)])
        return sum(bool(_RUSSIAN_PIECE.search(piece)) for piece in pieces) * _VOCABULARY_STEP >= _MIN_RUSSIAN_PIECES

    def score(self, query: str, texts: list[str]) -> list[float]:
        return [float(score) for score in self.model.predict([(query, text) for text in texts], batch_size=4)]
