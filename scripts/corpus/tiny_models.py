"""Small PyTorch models with seeded weights. Each holds something that exporters now write."""

import torch
import transformers
from litert_torch.hlfb import StableHLOCompositeBuilder
from torch import Tensor, nn
from torch.nn import functional

from corpus.decoding import DecodingStep, step_inputs
from corpus.torch_model import TorchModel, floats, indexes

VOCABULARY = 128
# Blockwise quantisation needs every width to be a multiple of its 32 weights.
WIDTH = 64
TRANSFORMER_SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": WIDTH,
    "intermediate_size": 2 * WIDTH,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 32,
    # With the usual 0.02, such narrow layers would add too little for their faults to show.
    "initializer_range": 0.1,
}
LLAMA_CONFIG = transformers.LlamaConfig(**TRANSFORMER_SIZES, num_key_value_heads=2)


class Bert(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        config = transformers.BertConfig(**TRANSFORMER_SIZES)
        self.encoder = transformers.BertModel(config, add_pooling_layer=False)
        # Biases start as zeros, which the converter drops.
        for name, parameter in self.named_parameters():
            if name.endswith(".bias"):
                nn.init.uniform_(parameter, -0.1, 0.1)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state


class CacheUpdate(nn.Module):
    """Writing to a cache by index is exported as a scatter."""

    def forward(self, cache: Tensor, entry: Tensor, position: Tensor) -> tuple[Tensor, Tensor]:
        updated = cache.index_copy(1, position.long(), entry)
        return torch.softmax(entry @ updated.mT, dim=-1) @ updated, updated


class Composite(nn.Module):
    """A norm and an attention are each marked as one op, which carries its decomposition."""

    HEADS = 4
    EPSILON = 1e-6

    def __init__(self) -> None:
        super().__init__()
        self.gain = nn.Parameter(1 + floats(WIDTH) / 4)
        self.project_in = nn.Linear(WIDTH, 3 * WIDTH)
        self.project_out = nn.Linear(WIDTH, WIDTH)

    def forward(self, sequence: Tensor) -> Tensor:
        projected = self.project_in(self._normalise(sequence))
        query, key, value = projected.unflatten(-1, (3 * self.HEADS, -1)).chunk(3, dim=2)
        return sequence + self.project_out(self._attend(query, key, value).flatten(2))

    def _normalise(self, sequence: Tensor) -> Tensor:
        composite = StableHLOCompositeBuilder("odml.rms_norm", {"epsilon": self.EPSILON})
        sequence, gain = composite.mark_inputs(sequence, self.gain)
        mean_square = (sequence * sequence).mean(dim=-1, keepdim=True)
        return composite.mark_outputs(sequence * torch.rsqrt(mean_square + self.EPSILON) * gain)

    def _attend(self, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        scale = query.shape[-1] ** -0.5
        composite = StableHLOCompositeBuilder("odml.scaled_dot_product_attention", {"scale": scale})
        heads_first = [part.transpose(1, 2) for part in composite.mark_inputs(query, key, value)]
        attended = functional.scaled_dot_product_attention(*heads_first, scale=scale)
        return composite.mark_outputs(attended.transpose(1, 2))


class Fold(nn.Module):
    """Adding up patches that overlap is exported as a scatter that accumulates."""

    def forward(self, image: Tensor) -> Tensor:
        patches = functional.unfold(image, kernel_size=3, stride=2)
        return functional.fold(patches, image.shape[2:], kernel_size=3, stride=2)


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.GroupNorm(2, 8), nn.SiLU())
        self.down_and_up = nn.Sequential(
            nn.MaxPool2d(2),
            nn.Conv2d(8, 16, 3, padding=1),
            nn.ReLU(),
            nn.ConvTranspose2d(16, 8, 2, stride=2),
        )
        self.decode = nn.Conv2d(16, 2, 3, padding=1)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.encode(image)
        # Pooling an odd size loses a row and a column, which the resize makes up for.
        coarse = functional.interpolate(self.down_and_up(fine), size=fine.shape[2:])
        return self.decode(torch.cat([fine, coarse], dim=1))


TINY_MODELS = (
    TorchModel(
        "tiny_bert",
        Bert,
        lambda: {"tokens": indexes(1, 12, below=VOCABULARY), "mask": indexes(1, 12, below=2)},
        ("float", "dynamic8", "dynamic4", "block4", "weights8"),
    ),
    TorchModel(
        "tiny_llama",
        lambda: DecodingStep(transformers.LlamaForCausalLM(LLAMA_CONFIG)),
        lambda: step_inputs(LLAMA_CONFIG, tokens=4),
        ("float", "block4", "weights4"),
    ),
    TorchModel(
        "tiny_cache_update",
        CacheUpdate,
        lambda: {
            "cache": floats(1, 32, 8),
            "entry": floats(1, 1, 8),
            "position": indexes(1, below=32),
        },
    ),
    TorchModel(
        "tiny_composite",
        Composite,
        lambda: {"sequence": floats(1, 8, WIDTH)},
        ("float", "dynamic8"),
    ),
    TorchModel("tiny_fold", Fold, lambda: {"image": floats(1, 2, 9, 7)}, needs_test_data=True),
    TorchModel(
        "tiny_unet",
        UNet,
        lambda: {"image": floats(1, 3, 15, 15)},
        ("float", "dynamic8", "int8", "16x8"),
    ),
)
