"""What a recipe can say about an AOT library."""

from collections import Counter
from collections.abc import Iterator, Sequence

from builder.planning.artifact_options import DEFAULT_MIN_SDK, ArtifactOptions, XlaRequest
from builder.planning.runtime_plan import RuntimePlan
from builder.planning.tensorflow_model import TensorFlowModel
from builder.recipe import values
from builder.recipe.values import OneOrMore
from builder.support.errors import InputError
from builder.toolchain.platforms import PLATFORMS


class Aot(ArtifactOptions):
    """A static library with a C++ class per TensorFlow model, and no interpreter."""

    archs: OneOrMore[values.AnyPlatform] = (PLATFORMS["linux-aarch64"],)
    min_sdk: values.ApiLevel = DEFAULT_MIN_SDK
    """For the Android architectures."""
    compare: bool = True
    """Also build the selective interpreter, only to report its size beside AOT's."""

    has_interpreter = False

    def problems(
        self, runtime: RuntimePlan, tensorflow_models: Sequence[TensorFlowModel]
    ) -> Iterator[InputError]:
        if not tensorflow_models:
            yield InputError(
                "XLA compiles TensorFlow models, and the recipe has only .tflite files.",
                "Name the Keras file, SavedModel or frozen graph that one was converted from.",
            )
        # The names of a class's kernels have _ for ::, so a::B would clash with a_B.
        classes = Counter(model.cpp_class.replace("::", "_") for model in tensorflow_models)
        for name, uses in classes.items():
            if uses > 1:
                yield InputError(
                    f"several models have the class {name}.", "Give each its own `class`."
                )

    def xla_request(self) -> XlaRequest:
        return XlaRequest(self.archs, self.compare)


OPTIONS = Aot
