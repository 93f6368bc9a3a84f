"""Runs float32 models on the `mediapipe` package's own inference, which has its custom ops.

    mediapipe_worker.py FOLDER JOBS ANSWERS

FOLDER has the package, and the NumPy and protobuf that it was built for. JOBS is a pickled list of
a model's path, the bytes of each input, and the number of outputs. ANSWERS gets the outputs' bytes.

The package has no interpreter for Python, so a graph of its calculators runs each model. That needs
only its compiled module, and none of the large packages that `import mediapipe` would load.
"""

import importlib
import pickle
import sys
from pathlib import Path

INPUT = """
input_stream: "matrix{position}"
node {{
  calculator: "TensorConverterCalculator"
  input_stream: "MATRIX:matrix{position}"
  output_stream: "TENSORS:input{position}"
}}
"""
# The delegate `tflite` means none, so that the package's own kernels run.
INFERENCE = """
node {{ calculator: "ConcatenateTensorVectorCalculator" {inputs} output_stream: "inputs" }}
node {{ calculator: "TfLiteCustomOpResolverCalculator" output_side_packet: "OP_RESOLVER:ops" }}
node {{
  calculator: "InferenceCalculatorCpu"
  input_side_packet: "OP_RESOLVER:ops"
  input_stream: "TENSORS:inputs"
  output_stream: "TENSORS:outputs"
  options {{
    [mediapipe.InferenceCalculatorOptions.ext] {{
      model_path: "{model}"
      delegate {{ tflite {{}} }}
    }}
  }}
}}
node {{
  calculator: "SplitTensorVectorCalculator"
  input_stream: "outputs"
  {outputs}
  options {{ [mediapipe.SplitVectorCalculatorOptions.ext] {{ {ranges} }} }}
}}
"""
OUTPUT = """
output_stream: "floats{position}"
node {{
  calculator: "TensorsToFloatsCalculator"
  input_stream: "TENSORS:output{position}"
  output_stream: "FLOATS:floats{position}"
}}
"""


def graph_text(model, input_count, output_count):
    inputs, outputs = range(input_count), range(output_count)
    inference = INFERENCE.format(
        model=model,
        inputs=" ".join(f'input_stream: "input{position}"' for position in inputs),
        outputs=" ".join(f'output_stream: "output{position}"' for position in outputs),
        ranges=" ".join(f"ranges {{ begin: {start} end: {start + 1} }}" for start in outputs),
    )
    converters = [INPUT.format(position=position) for position in inputs]
    converters += [OUTPUT.format(position=position) for position in outputs]
    return "".join([inference, *converters])


def infer(bindings, numpy, model, inputs, output_count):
    text = graph_text(model, len(inputs), output_count)
    graph = bindings.calculator_graph.CalculatorGraph(graph_config=text)
    outputs = {f"floats{position}": None for position in range(output_count)}

    def keep(stream, packet):
        outputs[stream] = numpy.float32(bindings._packet_getter.get_float_list(packet)).tobytes()

    for stream in outputs:
        graph.observe_output_stream(stream, keep)
    graph.start_run()
    for position, data in enumerate(inputs):
        column = numpy.frombuffer(data, numpy.float32).reshape(-1, 1)
        packet = bindings._packet_creator.create_matrix(column)
        graph.add_packet_to_input_stream(f"matrix{position}", packet.at(0))
    graph.close()
    return list(outputs.values())


def main(folder, jobs_file, answers_file):
    sys.path[:0] = [folder, f"{folder}/mediapipe/python"]
    modules = [importlib.import_module(name) for name in ("_framework_bindings", "numpy")]
    answers = [infer(*modules, *job) for job in pickle.loads(Path(jobs_file).read_bytes())]
    Path(answers_file).write_bytes(pickle.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
