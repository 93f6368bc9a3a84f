"""Models with real weights, from Hugging Face. Their inputs are small, to keep proofs quick."""

from typing import Any

import timm
import torch
import transformers
from torch import Tensor, nn

from corpus.decoding import DecodingStep, step_inputs
from corpus.torch_model import TorchModel, floats, indexes

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
RESNET = "timm/resnet18.a1_in1k"
DINO = "facebook/dinov2-small"
WHISPER = "openai/whisper-tiny"
SMOLLM = "HuggingFaceTB/SmolLM2-135M"

MINILM_VOCABULARY = 30_522
WHISPER_MEL_BANDS = 80
WHISPER_FRAMES = 100  # They make one second of sound.


def load_float32(name: str, loader: Any = transformers.AutoModel) -> nn.Module:
    return loader.from_pretrained(name, dtype=torch.float32)


class MiniLm(nn.Module):
    """Gives a sentence's embedding, which is the mean over its tokens at a length of one."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = load_float32(MINILM)

    def forward(self, tokens: Tensor) -> Tensor:
        encoded = self.encoder(input_ids=tokens).last_hidden_state
        return nn.functional.normalize(encoded.mean(dim=1))


class ResNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.classifier = timm.create_model(f"hf-hub:{RESNET}", pretrained=True)

    def forward(self, image: Tensor) -> Tensor:
        return self.classifier(image)


class Dino(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = load_float32(DINO)

    def forward(self, image: Tensor) -> Tensor:
        return self.encoder(pixel_values=image).last_hidden_state


class WhisperEncoder(nn.Module):
    def __init__(self, frames: int = WHISPER_FRAMES) -> None:
        super().__init__()
        self.encoder = load_float32(WHISPER).encoder
        # It insists on a position for every two frames, and comes with thirty seconds' worth.
        positions = frames // 2
        kept = self.encoder.embed_positions.weight[:positions].clone()
        self.encoder.embed_positions = nn.Embedding.from_pretrained(kept)
        self.encoder.config.max_source_positions = positions

    def forward(self, spectrogram: Tensor) -> Tensor:
        return self.encoder(spectrogram).last_hidden_state


def smollm_step() -> nn.Module:
    return DecodingStep(load_float32(SMOLLM, transformers.AutoModelForCausalLM))


PUBLISHED_MODELS = (
    TorchModel(
        "minilm",
        MiniLm,
        lambda: {"tokens": indexes(1, 12, below=MINILM_VOCABULARY)},
        ("float16", "dynamic8", "dynamic4", "block4"),
    ),
    TorchModel(
        "resnet18",
        ResNet,
        lambda: {"image": floats(1, 3, 64, 64)},
        ("float", "dynamic8", "int8", "16x8"),
    ),
    TorchModel(
        "dinov2_small",
        Dino,
        lambda: {"image": floats(1, 3, 42, 42)},
        ("float", "weights8", "dynamic8"),
    ),
    TorchModel(
        "whisper_tiny_encoder",
        WhisperEncoder,
        lambda: {"spectrogram": floats(1, WHISPER_MEL_BANDS, WHISPER_FRAMES)},
        ("float", "weights4", "int8"),
    ),
    TorchModel(
        "smollm2_135m",
        smollm_step,
        lambda: step_inputs(transformers.AutoConfig.from_pretrained(SMOLLM), tokens=1),
        ("dynamic8", "block4"),
    ),
)
