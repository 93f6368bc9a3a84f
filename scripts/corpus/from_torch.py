"""Exports PyTorch models with litert-torch, and quantises them with ai-edge-quantizer."""

import litert_torch
import numpy as np
import torch

from corpus.folder import CorpusFolder, folder_from_command_line
from corpus.published_models import PUBLISHED_MODELS
from corpus.quantising import quantise
from corpus.tiny_models import TINY_MODELS
from corpus.torch_model import TorchModel


def export_float(model: TorchModel, folder: CorpusFolder) -> None:
    torch.manual_seed(0)
    module = model.build().eval().requires_grad_(False)
    inputs = model.draw_inputs()
    if model.needs_test_data:
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        test_data = folder.model_path(model.name, "float").with_suffix(".npz")
        np.savez(test_data, **arrays, output_0=module(**inputs).numpy())
    converted = litert_torch.convert(module, sample_kwargs=inputs)
    folder.write(model.name, "float", converted.model_content())


def export(model: TorchModel, folder: CorpusFolder) -> None:
    if not folder.missing_forms(model.name, model.forms):
        return
    # Every form is made from the float one, so that is exported even if the corpus leaves it out.
    float_folder = folder if "float" in model.forms else folder.for_intermediates()
    float_model = float_folder.model_path(model.name, "float")
    if not float_model.exists():
        export_float(model, float_folder)
    for form in folder.missing_forms(model.name, model.forms):
        # Each form starts from the seed, so it does not depend on which others were skipped.
        torch.manual_seed(0)
        folder.write(model.name, form, quantise(float_model, form, model.draw_inputs))


def export_all(folder: CorpusFolder) -> None:
    for model in (*TINY_MODELS, *PUBLISHED_MODELS):
        export(model, folder)


if __name__ == "__main__":
    export_all(folder_from_command_line(__doc__))
