"""The part that is TensorFlow itself."""

from builder.guest.parts.messages import Part, Placement, PypiWheels
from builder.toolchain import image_paths
from builder.toolchain.parts.core import requirements
from builder.toolchain.pins import tensorflow_pins


def tensorflow_part() -> Part:
    version, folder = tensorflow_pins().version, image_paths.TENSORFLOW_PACKAGES
    packages = (
        # tensorflow-cpu leaves out the GPU code, but on Linux it exists only for x86_64.
        f'tensorflow-cpu=={version}; platform_machine == "x86_64"',
        f'tensorflow=={version}; platform_machine != "x86_64"',
        *requirements(tensorflow_pins().pypi),
    )
    wheels = PypiWheels(packages, Placement(folder, drop=("tensorflow/include",)))
    # The import shows that it works, and leaves the bytecode that each job would make again.
    program = "import tensorflow, keras; tensorflow.lite.TFLiteConverter"
    first_import = ("env", f"PYTHONPATH={folder}", "python3", "-c", program)
    return Part("tensorflow", pypi=(wheels,), finish=(first_import,))
