"""Makes one step of a language model into a function of its tokens and its key-value cache."""

from typing import Any

import torch
from litert_torch.generative.custom_ops.dynamic_update_slice import dynamic_update_slice

from corpus.torch_model import Inputs, floats, indexes

# A proof draws positions from 0 to 7, so the tokens of a step fit wherever they are put.
SHORT_CACHE = 16


class FixedCache:
    """Serves the attention layers of `transformers` from tensors that never change their size."""

    def __init__(self, tensors: Inputs, position: torch.Tensor) -> None:
        self.tensors = dict(tensors)
        zero = torch.zeros((), dtype=torch.int32)
        # The axes are the batch, the head, the position and the feature.
        self.start = [zero, zero, position.reshape(()), zero]

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, layer: int, **_unused: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        return self._store(f"keys_{layer}", keys), self._store(f"values_{layer}", values)

    def _store(self, name: str, entries: torch.Tensor) -> torch.Tensor:
        self.tensors[name] = dynamic_update_slice(self.tensors[name], entries, self.start)
        return self.tensors[name]


class DecodingStep(torch.nn.Module):
    """Takes tokens, the position of the first and the cache. Gives logits and the new cache."""

    def __init__(self, language_model: torch.nn.Module) -> None:
        super().__init__()
        self.decoder = language_model.model
        self.head = language_model.lm_head

    def forward(self, tokens: torch.Tensor, position: torch.Tensor, **past: torch.Tensor) -> Inputs:
        positions = position + torch.arange(tokens.shape[1], dtype=torch.int32)
        cache_length = past["keys_0"].shape[2]
        is_visible = torch.arange(cache_length, dtype=torch.int32) <= positions[:, None]
        cache = FixedCache(past, position)
        decoded = self.decoder(
            input_ids=tokens,
            position_ids=positions[None],
            attention_mask=is_visible[None, None],
            cache=cache,
        )
        new_cache = {f"new_{name}": tensor for name, tensor in cache.tensors.items()}
        return {"logits": self.head(decoded.last_hidden_state), **new_cache}


def step_inputs(config: Any, tokens: int, cache_length: int = SHORT_CACHE) -> Inputs:
    inputs = {
        "tokens": indexes(1, tokens, below=config.vocab_size),
        "position": indexes(1, below=cache_length - tokens),
    }
    shape = (1, config.num_key_value_heads, cache_length, config.head_dim)
    for layer in range(config.num_hidden_layers):
        inputs[f"keys_{layer}"] = floats(*shape)
        inputs[f"values_{layer}"] = floats(*shape)
    return inputs
