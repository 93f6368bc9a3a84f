"""Makes the quantised forms of a float model, with ai-edge-quantizer."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ai_edge_quantizer import algorithm_manager, qtyping, quantizer, recipe, recipe_manager

from corpus.torch_model import Inputs

CALIBRATION_SAMPLES = 4


def _float16_recipe() -> Any:
    manager = recipe_manager.RecipeManager()
    manager.add_weight_only_config(
        regex=".*",
        operation_name=qtyping.TFLOperationName.ALL_SUPPORTED,
        num_bits=16,
        algorithm_key=algorithm_manager.AlgorithmName.FLOAT_CASTING,
    )
    return manager.get_quantization_recipe()


RECIPES_BY_FORM: dict[str, Callable[[], Any]] = {
    "float16": _float16_recipe,
    "dynamic8": recipe.dynamic_wi8_afp32,
    "dynamic4": recipe.dynamic_wi4_afp32,
    "block4": recipe.dynamic_wi4b32_afp32,
    "weights8": recipe.weight_only_wi8_afp32,
    "weights4": recipe.weight_only_wi4_afp32,
    "int8": recipe.static_wi8_ai8,
    "16x8": recipe.static_wi8_ai16,
}


def quantise(float_model: Path, form: str, draw_inputs: Callable[[], Inputs]) -> bytes:
    tool = quantizer.Quantizer(str(float_model), RECIPES_BY_FORM[form]())
    ranges = None
    if tool.need_calibration:
        samples = [
            {name: tensor.numpy() for name, tensor in draw_inputs().items()}
            for _ in range(CALIBRATION_SAMPLES)
        ]
        ranges = tool.calibrate({"serving_default": samples}, num_threads=1)
    result = tool.quantize(ranges, enable_progress_bar=False, enable_progress_report=False)
    return bytes(result.quantized_model)
