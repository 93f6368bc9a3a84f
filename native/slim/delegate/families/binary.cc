// Arithmetic on two tensors, which may be broadcast.
#include "delegate/model_node.h"
#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {
namespace {

class Binary : public XnnpackOperation {
 public:
  Binary(const char* name, xnn_binary_operator function, Kind kind_for_floats, Value* left,
         Value* right, Value* output)
      : XnnpackOperation(name, {left, right}, output), function_(function) {
    if (output->is_float()) kind = kind_for_floats;
    limits.emplace();
  }

  void Define(XnnpackGraph& graph) override {
    const xnn_binary_params parameters = {limits->lowest, limits->highest};
    const uint32_t left = graph.IdOf(inputs[0]);
    const uint32_t right = graph.IdOf(inputs[1]);
    graph.Check(xnn_define_binary(graph.subgraph(), function_, &parameters, left, right,
                                  graph.IdOf(output), /*flags=*/0));
  }

 private:
  const xnn_binary_operator function_;
};

bool Add(ModelNode& node, const char* name, xnn_binary_operator function, Kind kind = Kind::kOther,
         TfLiteFusedActivation activation = kTfLiteActNone) {
  Value* output = node.output();
  for (const Value* operand : {node.input(0), node.input(1), output}) {
    if (operand->type != output->type || !node.CanComputeOn(*operand)) return false;
  }
  const std::optional<Limits> limits = LimitsOf(activation, *output);
  if (!limits) return false;
  node.graph().Append<Binary>(name, function, kind, node.input(0), node.input(1), output).limits =
      limits;
  return true;
}

bool CanScaleForSum(const ModelNode& node) {
  const auto can_scale = [&](int input) {
    return IsWithin(node.input(input)->scale / node.output()->scale, 0x1p-10f, 0x1p8f);
  };
  return node.output()->is_float() || (can_scale(0) && can_scale(1));
}

bool CanScaleForProduct(const ModelNode& node) {
  return node.output()->is_float() ||
         IsWithin(node.input(0)->scale * node.input(1)->scale / node.output()->scale, 0x1p-16f,
                  0x1p8f);
}

}  // namespace

bool TranslateAdd(ModelNode& node) {
  return CanScaleForSum(node) &&
         Add(node, "Add", xnn_binary_add, Kind::kAdd, node.options<TfLiteAddParams>().activation);
}

bool TranslateSub(ModelNode& node) {
  return CanScaleForSum(node) && Add(node, "Subtract", xnn_binary_subtract, Kind::kSubtract,
                                     node.options<TfLiteSubParams>().activation);
}

bool TranslateMul(ModelNode& node) {
  return CanScaleForProduct(node) && Add(node, "Multiply", xnn_binary_multiply, Kind::kMultiply,
                                         node.options<TfLiteMulParams>().activation);
}

bool TranslateDiv(ModelNode& node) {
  return Add(node, "Divide", xnn_binary_divide, Kind::kOther,
             node.options<TfLiteDivParams>().activation);
}

bool TranslateMaximum(ModelNode& node) { return Add(node, "Maximum", xnn_binary_maximum); }

bool TranslateMinimum(ModelNode& node) { return Add(node, "Minimum", xnn_binary_minimum); }

bool TranslatePrelu(ModelNode& node) { return Add(node, "PReLU", xnn_binary_prelu, Kind::kPrelu); }

bool TranslateSquaredDifference(ModelNode& node) {
  return Add(node, "Squared difference", xnn_binary_squared_difference, Kind::kSquaredDifference);
}

// Exporters write squares and cubes so, within normalisations and GELU.
bool TranslatePow(ModelNode& node) {
  Value* base = node.input(0);
  Value* exponent = node.input(1);
  if (!node.CanComputeOn(*base) || !exponent->is_constant() || exponent->count() != 1 ||
      exponent->rank() > base->rank()) {
    return false;
  }
  const float power = *exponent->constants<float>();
  if (power != 2 && power != 3) return false;
  const auto multiply = [&](Value* factor, Value* product) {
    node.graph().Append<Binary>("Multiply", xnn_binary_multiply, Kind::kMultiply, factor, base,
                                product);
    return product;
  };
  multiply(power == 2 ? base : multiply(base, node.graph().NewValueLike(*base, base->shape)),
           node.output());
  return true;
}

}  // namespace tflite_builder::delegate
