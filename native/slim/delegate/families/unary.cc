// Functions of single values, and conversions between floats and quantised numbers.
#include "delegate/model_node.h"
#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {
namespace {

class Unary : public XnnpackOperation {
 public:
  Unary(const char* name, xnn_unary_operator function, Value* input, Value* output)
      : XnnpackOperation(name, {input}, output), function_(function) {
    is_positionwise = true;
  }

  void Define(XnnpackGraph& graph) override {
    if (limits) parameters.clamp = {limits->lowest, limits->highest};
    graph.Check(xnn_define_unary(graph.subgraph(), function_, &parameters, graph.IdOf(inputs[0]),
                                 graph.IdOf(output), /*flags=*/0));
  }

  xnn_unary_params parameters = {};

 private:
  const xnn_unary_operator function_;
};

// Returns null if XNNPACK cannot compute on the node's tensors.
Unary* Add(ModelNode& node, const char* name, xnn_unary_operator function,
           Kind kind_for_floats = Kind::kOther) {
  Value* input = node.input(0);
  Value* output = node.output();
  if (!node.CanComputeOn(*input) || !node.CanComputeOn(*output)) return nullptr;
  Unary& unary = node.graph().Append<Unary>(name, function, input, output);
  if (output->is_float()) unary.kind = kind_for_floats;
  return &unary;
}

bool AddClamp(ModelNode& node, std::optional<Limits> limits) {
  if (!limits || !node.input(0)->HasEncodingOf(*node.output())) return false;
  Unary* clamp = Add(node, "Clamp", xnn_unary_clamp);
  if (!clamp) return false;
  clamp->kind = Kind::kClamp;
  clamp->limits = limits;
  return true;
}

bool CanRescale(float ratio) { return IsWithin(ratio, 0x1p-8f, 0x1p7f); }

}  // namespace

bool TranslateAbs(ModelNode& node) { return Add(node, "Absolute value", xnn_unary_abs); }
bool TranslateCeil(ModelNode& node) { return Add(node, "Ceiling", xnn_unary_ceiling); }
bool TranslateExp(ModelNode& node) { return Add(node, "Exponential", xnn_unary_exp); }
bool TranslateFloor(ModelNode& node) { return Add(node, "Floor", xnn_unary_floor); }
bool TranslateHardSwish(ModelNode& node) {
  return Add(node, "Hard swish", xnn_unary_hardswish, Kind::kHardSwish);
}
bool TranslateLog(ModelNode& node) { return Add(node, "Logarithm", xnn_unary_log); }
bool TranslateLogistic(ModelNode& node) {
  return Add(node, "Sigmoid", xnn_unary_sigmoid, Kind::kSigmoid);
}
bool TranslateNeg(ModelNode& node) { return Add(node, "Negate", xnn_unary_negate); }
bool TranslateRound(ModelNode& node) { return Add(node, "Round", xnn_unary_bankers_rounding); }
bool TranslateSqrt(ModelNode& node) { return Add(node, "Square root", xnn_unary_square_root); }
bool TranslateSquare(ModelNode& node) {
  return Add(node, "Square", xnn_unary_square, Kind::kSquare);
}
bool TranslateTanh(ModelNode& node) { return Add(node, "Tanh", xnn_unary_tanh, Kind::kTanh); }

bool TranslateRsqrt(ModelNode& node) {
  return Add(node, "Reciprocal square root", xnn_unary_reciprocal_square_root,
             Kind::kReciprocalRoot);
}

bool TranslateRelu(ModelNode& node) {
  return AddClamp(node, LimitsOf(kTfLiteActRelu, *node.output()));
}
bool TranslateRelu6(ModelNode& node) {
  return AddClamp(node, LimitsOf(kTfLiteActRelu6, *node.output()));
}
bool TranslateReluN1To1(ModelNode& node) {
  return AddClamp(node, LimitsOf(kTfLiteActReluN1To1, *node.output()));
}
bool TranslateRelu0To1(ModelNode& node) { return AddClamp(node, Limits{0, 1}); }

bool TranslateElu(ModelNode& node) {
  Unary* elu = Add(node, "ELU", xnn_unary_elu);
  if (elu) elu->parameters.elu.alpha = 1;
  return elu;
}

bool TranslateLeakyRelu(ModelNode& node) {
  const float slope = node.options<TfLiteLeakyReluParams>().alpha;
  if (!__builtin_isfinite(slope)) return false;
  if (!node.output()->is_float()) {
    const float ratio = node.input(0)->scale / node.output()->scale;
    if (!CanRescale(ratio) || !CanRescale(__builtin_fabsf(ratio * slope))) return false;
  }
  Unary* leaky_relu = Add(node, "Leaky ReLU", xnn_unary_leaky_relu);
  if (leaky_relu) leaky_relu->parameters.leaky_relu.negative_slope = slope;
  return leaky_relu;
}

bool TranslateDequantize(ModelNode& node) { return Add(node, "Dequantise", xnn_unary_convert); }

bool TranslateQuantize(ModelNode& node) {
  const Value& input = *node.input(0);
  const Value& output = *node.output();
  if (!input.is_float() && (input.type != output.type || !CanRescale(input.scale / output.scale)))
    return false;
  return Add(node, "Quantise", xnn_unary_convert);
}

}  // namespace tflite_builder::delegate
