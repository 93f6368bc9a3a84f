// Lets products of matrices read their factors through transposes and broadcasts, and finds the
// two products and the softmax that make up attention.
#include "delegate/rewrites/matching.h"
#include "delegate/steps/attention.h"
#include "delegate/steps/move.h"
#include "delegate/steps/softmax.h"

namespace tflite_builder::delegate {
namespace {

struct View {
  Value* value;
  Matrices matrices;
  float scale = 1;
};

enum ViewFreedom { kPlainRows = 0, kMayBeTransposed = 1, kMayBeScaled = 2 };

// Removes an axis of this size from the end of a layout, and returns its stride if it has one.
std::optional<int64_t> TakeAxis(Layout& layout, int64_t size) {
  if (size == 1) return 1;
  Digit& last = layout.digits.back();
  if (last.size % size != 0) return std::nullopt;
  const int64_t stride = last.stride;
  last = {last.size / size, stride * size};
  layout = layout.Simplified();
  return stride;
}

// Goes back from a factor as far as its matrices can be read where they lie.
View ViewOf(Value* value, const Matrices& sizes, int freedom) {
  View best = {value, sizes};
  std::optional<Layout> layout = Layout::Of(value->shape);
  float scale = 1;
  while (const Operation* producer = value->producer) {
    if (producer->kind == Kind::kMove) {
      layout = layout->Through(static_cast<const Move*>(producer)->layout);
      if (!layout) break;
      value = producer->inputs[0];
    } else if (const auto product = MadeWithScalar(value, Kind::kMultiply);
               product && (freedom & kMayBeScaled)) {
      scale *= product->scalar;
      value = product->value;
    } else {
      break;
    }

    View view = {value, sizes, scale};
    view.matrices.starts = layout->Simplified();
    const std::optional<int64_t> column_stride = TakeAxis(view.matrices.starts, sizes.columns);
    const std::optional<int64_t> row_stride =
        column_stride ? TakeAxis(view.matrices.starts, sizes.rows) : std::nullopt;
    if (!row_stride || !(column_stride == 1 || (row_stride == 1 && (freedom & kMayBeTransposed))))
      continue;
    view.matrices.column_stride = *column_stride;
    view.matrices.row_stride = *row_stride;
    best = view;
  }
  return best;
}

struct Scores {
  const MatrixProduct* product = nullptr;
  float scale = 1;
  const Operation* masking = nullptr;
  Value* mask = nullptr;
};

Scores MatchScaledProduct(Value* value) {
  Scores scores;
  if (const std::optional<WithScalar> scaled = MadeWithScalar(value, Kind::kMultiply)) {
    scores.scale = scaled->scalar;
    value = scaled->value;
  }
  scores.product = static_cast<const MatrixProduct*>(MadeBy(value, Kind::kMatrixProduct));
  return scores;
}

Scores MatchScores(Value* value) {
  const Operation* sum = MadeBy(value, Kind::kAdd);
  if (!sum) return MatchScaledProduct(value);
  for (const int side : {0, 1}) {
    Scores scores = MatchScaledProduct(sum->inputs[side]);
    scores.masking = sum;
    scores.mask = sum->inputs[1 - side];
    const bool has_a_row_of_keys =
        scores.product && scores.mask->width() == scores.product->right.columns;
    if (has_a_row_of_keys && scores.product->output->count() == value->count()) return scores;
  }
  return {};
}

// The heads of a sequence lie side by side in the queries, and so they do in the results.
int HeadsOf(const Matrices& queries) {
  return queries.starts.digits.empty() ? 1 : queries.starts.digits.back().size;
}

}  // namespace

void FuseAttention(Graph& graph, Operation& last) {
  if (last.kind != Kind::kMatrixProduct) return;
  const auto& mixing = static_cast<const MatrixProduct&>(last);
  const Operation* softmax = MadeOnlyForReader(last.inputs[0]);
  if (!softmax || softmax->kind != Kind::kSoftmax ||
      static_cast<const Softmax*>(softmax)->scale != 1)
    return;
  const Scores scores = MatchScores(softmax->inputs[0]);
  const MatrixProduct* scoring = scores.product;
  if (!scoring || scoring->right.columns != softmax->output->width() ||
      scoring->right.columns != mixing.left.columns || scoring->left.rows != mixing.left.rows) {
    return;
  }

  const View queries = ViewOf(scoring->inputs[0], scoring->left, kMayBeScaled);
  const View keys = ViewOf(scoring->inputs[1], scoring->right, kMayBeScaled | kMayBeTransposed);
  const View values = ViewOf(mixing.inputs[1], mixing.right, kMayBeTransposed);
  Attention::Operands operands = {queries.matrices, keys.matrices, values.matrices,
                                  scores.scale * queries.scale * keys.scale};
  if (scores.mask)
    operands.mask =
        Layout::Broadcasting(scores.mask->shape, scores.masking->output->shape).Simplified();

  const int heads = HeadsOf(queries.matrices);
  const Shape shape = {static_cast<int>(mixing.left.count / heads),
                       static_cast<int>(mixing.left.rows), heads, last.output->width()};
  const auto inputs = {queries.value, keys.value, values.value, scores.mask};
  Attention& attention =
      graph.New<Attention>(inputs, operands, graph.NewValue(kTfLiteFloat32, shape));
  graph.Insert(attention, &last);

  // This gives the product's own order, and cancels the transpose that usually comes next.
  Layout heads_first = Layout::Of(shape);
  std::swap(heads_first.digits[1], heads_first.digits[2]);
  graph.Replace(graph.New<Move>(attention.output, heads_first, last.output));
}

void ReadFactorsInPlace(Graph& graph, Operation& last) {
  if (last.kind != Kind::kMatrixProduct) return;
  auto& product = static_cast<MatrixProduct&>(last);
  const View left = ViewOf(last.inputs[0], product.left, kPlainRows);
  const View right = ViewOf(last.inputs[1], product.right, kMayBeTransposed);
  product.left = left.matrices;
  product.right = right.matrices;
  graph.SetInput(last, 0, left.value);
  graph.SetInput(last, 1, right.value);
}

}  // namespace tflite_builder::delegate
