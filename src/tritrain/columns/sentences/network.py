"""Running a sentence encoder, so that a text's vector depends on that text alone."""

import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from tritrain.columns.sentences.files import EncoderFiles
from tritrain.errors import InputError
from tritrain.learners.threads import usable_cores

_MOST_TOKENS = 256
_TOKENS_AT_ONCE = 512


class Network:
    """It is loaded on first use, since a rerun may find all its vectors in the cache."""

    def __init__(self, files: EncoderFiles) -> None:
        self._files, digest = files, hashlib.sha256()
        for path in files.paths:
            digest.update(content := path.read_bytes())
        self.checksum = digest.hexdigest()
        # Such a network scales its numbers to those of the whole batch, so each text goes alone.
        self._mixes_texts = b"DynamicQuantize" in content

    def encode(self, texts: list[str]) -> np.ndarray:
        """Vectors of length 1. Texts share a batch only if they are as long, so none is padded."""
        try:
            session, tokens = self._session, [self._tokenizer.encode(text).ids for text in texts]
            batches = self._batches([len(each) for each in tokens])
            with ThreadPoolExecutor(usable_cores()) as pool:
                found = pool.map(
                    lambda batch: self._run(session, [tokens[i] for i in batch]), batches
                )
                vectors = np.concatenate(list(found))[np.argsort(np.concatenate(batches))]
        except Exception as error:  # Neither library has a common class of errors.
            raise InputError(
                f"{self._files.network} does not run as a sentence encoder: {error}"
            ) from None
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def _batches(self, lengths: list[int]) -> list[list[int]]:
        batches = []
        for length, group in groupby(np.argsort(lengths).tolist(), lengths.__getitem__):
            places, size = list(group), 1 if self._mixes_texts else _TOKENS_AT_ONCE // (length or 1)
            batches += [places[start : start + size] for start in range(0, len(places), size)]
        return batches

    def _run(self, session: Any, tokens: list[list[int]]) -> np.ndarray:
        ids = np.array([each or [0] for each in tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        states = session.run(None, {one.name: given[one.name] for one in session.get_inputs()})[0]
        if states.ndim == 2:  # It pools the tokens itself.
            return states
        return states[:, 0] if self._pools_first_token else states.mean(axis=1)

    @cached_property
    def _pools_first_token(self) -> bool:
        path = self._files.pooling
        return bool(path and json.loads(path.read_bytes()).get("pooling_mode_cls_token"))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(self._files.tokenizer))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A thread for each text is faster than several, and sums in one order on any machine.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        return onnxruntime.InferenceSession(self._files.network, options, ["CPUExecutionProvider"])
