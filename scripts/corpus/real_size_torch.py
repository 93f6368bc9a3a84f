"""Exports the corpus's published models at the sizes that people use, for the speed benchmark."""

import transformers

from corpus import published_models as published
from corpus.decoding import step_inputs
from corpus.folder import folder_from_command_line
from corpus.from_torch import export
from corpus.torch_model import TorchModel, floats, indexes

TRANSFORMER_FORMS = ("float", "dynamic8", "block4")
SENTENCE_TOKENS = 128
IMAGE_SIDE = 224
WHISPER_FRAMES = 3000  # They make thirty seconds of sound, which is what Whisper always takes.
CACHE_LENGTH = 512

MODELS = (
    TorchModel(
        "resnet18",
        published.ResNet,
        lambda: {"image": floats(1, 3, IMAGE_SIDE, IMAGE_SIDE)},
        ("float", "int8"),
    ),
    TorchModel(
        "minilm",
        published.MiniLm,
        lambda: {"tokens": indexes(1, SENTENCE_TOKENS, below=published.MINILM_VOCABULARY)},
        TRANSFORMER_FORMS,
    ),
    TorchModel(
        "dinov2_small",
        published.Dino,
        lambda: {"image": floats(1, 3, IMAGE_SIDE, IMAGE_SIDE)},
        TRANSFORMER_FORMS,
    ),
    TorchModel(
        "whisper_tiny_encoder",
        lambda: published.WhisperEncoder(WHISPER_FRAMES),
        lambda: {"spectrogram": floats(1, published.WHISPER_MEL_BANDS, WHISPER_FRAMES)},
        TRANSFORMER_FORMS,
    ),
    TorchModel(
        "smollm2_135m",
        published.smollm_step,
        lambda: step_inputs(
            transformers.AutoConfig.from_pretrained(published.SMOLLM),
            tokens=1,
            cache_length=CACHE_LENGTH,
        ),
        TRANSFORMER_FORMS,
    ),
)

if __name__ == "__main__":
    folder = folder_from_command_line(__doc__)
    for model in MODELS:
        export(model, folder)
