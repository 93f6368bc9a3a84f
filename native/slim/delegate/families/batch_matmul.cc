#include "delegate/steps/matrix_product.h"
#include "delegate/steps/move.h"
#include "delegate/xnnpack_weights.h"

namespace tflite_builder::delegate {
namespace {

class DynamicMatrixProduct : public WeightedXnnpackOperation {
 public:
  using WeightedXnnpackOperation::WeightedXnnpackOperation;

  void Define(XnnpackGraph& graph) override {
    const Ids ids = DefineOperands(graph, /*rounded_axes=*/1);
    const bool has_units_in_rows = weights_.unit_axis != weights_.values->rank() - 1;
    graph.Check(xnn_define_batch_matrix_multiply(graph.subgraph(), ids.input, ids.weights,
                                                 ids.output,
                                                 has_units_in_rows ? XNN_FLAG_TRANSPOSE_B : 0));
  }
};

// Returns a factor with a matrix for each of the output's, turned the right way. The rewrites
// mostly let the product read that where it lies, so it is seldom copied.
Value* Arranged(const ModelNode& node, Value* factor, bool is_transposed) {
  Shape shape = node.output()->shape;
  std::copy(factor->shape.end() - 2, factor->shape.end(), shape.end() - 2);
  Layout layout = Layout::Broadcasting(factor->shape, shape);
  if (is_transposed) {
    std::swap(shape.end()[-1], shape.end()[-2]);
    std::swap(layout.digits.end()[-1], layout.digits.end()[-2]);
  }
  return node.graph()
      .Append<Move>(factor, layout, node.graph().NewValueLike(*factor, shape))
      .output;
}

}  // namespace

bool TranslateBatchMatmul(ModelNode& node) {
  const auto& options = node.options<TfLiteBatchMatMulParams>();
  Value* left = node.input(0);
  Value* right = node.input(1);
  if (!left->is_float()) return false;
  if (right->is_float()) {
    left = Arranged(node, left, options.adj_x);
    right = Arranged(node, right, options.adj_y);
    node.graph().Append<MatrixProduct>(left, right, node.output());
    return true;
  }

  const int unit_axis = right->rank() - (options.adj_y ? 2 : 1);
  const auto weights =
      ReadWeights(node, *left, {right, /*bias=*/nullptr, unit_axis, Matrices(*right).count});
  if (!weights) return false;
  left = Arranged(node, left, options.adj_x);
  auto& product = node.graph().Append<DynamicMatrixProduct>("Matrix product", left, *weights,
                                                            Limits{}, node.output());
  product.limits.reset();
  return true;
}

}  // namespace tflite_builder::delegate
