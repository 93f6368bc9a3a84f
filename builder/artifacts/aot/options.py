"""What a recipe can say about an AOT library."""

from collections.abc import Iterator, Sequence

from builder.planning.artifact_options import DEFAULT_MIN_SDK, ArtifactOptions, XlaRequest
from builder.planning.cpp_names import class_clash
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
        yield from self.platforms_beyond("AOT library")
        if not tensorflow_models:
            yield InputError(
                "XLA compiles TensorFlow models, and the recipe has only .tflite files.",
                "Name the Keras file, SavedModel or frozen graph that one was converted from.",
            )
        classes = [model.cpp_class for model in tensorflow_models]
        for index, model in enumerate(tensorflow_models):
            if clash := class_clash(model.cpp_class, classes[:index]):
                yield InputError(
                    f"{model.path} cannot have the class {model.cpp_class}: {clash}.",
                    "Give it another `class`.",
                )

    def xla_request(self) -> XlaRequest:
        return XlaRequest(self.archs, self.compare)


OPTIONS = Aot
