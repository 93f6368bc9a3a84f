// Finds layer normalisation and RMS normalisation, which exporters write as up to a dozen nodes.
//
// With scale = rsqrt(variance + epsilon), which may be multiplied by gains, they end in one of:
//
//   x * scale                          RMS normalisation
//   (x - mean) * scale                 Keras
//   x * scale + (offsets - mean * scale)   TensorFlow and PyTorch
#include "delegate/steps/normalization.h"

#include "delegate/families/reduction.h"
#include "delegate/rewrites/matching.h"

namespace tflite_builder::delegate {
namespace {

struct Rows {
  bool operator==(const Rows& other) const {
    return width == other.width && AreSame(values, other.values);
  }

  Value* values;
  int64_t width;
};

// A factor that normalises some rows.
struct Scale {
  Rows rows;
  bool centres;
  float epsilon = 0;
  Value* gains = nullptr;
};

// Tells whether an operation's broadcasting keeps each row with the numbers that belong to it.
bool KeepsRows(const Operation& operation, const Rows& rows) {
  const int64_t count = rows.values->count();
  if (operation.output->count() == count / rows.width) return true;
  if (operation.output->count() != count || operation.output->width() != rows.width) return false;
  for (const Value* input : operation.inputs) {
    if (!input->is_constant() && input->count() != count && input->width() != 1) return false;
  }
  return true;
}

bool HasColumnConstant(const Operation& operation, int position, const Rows& rows) {
  return IsConstantRow(*operation.inputs[position], rows.width) &&
         operation.output->count() == rows.values->count() && KeepsRows(operation, rows);
}

std::optional<Rows> ReducedRows(Value* value, Kind kind) {
  const auto* reduction = static_cast<const Reduction*>(MadeBy(value, kind));
  if (!reduction || reduction->row_width() < 2) return std::nullopt;
  return Rows{reduction->inputs[0], reduction->row_width()};
}

// Returns the rows whose means the value holds.
std::optional<Rows> AveragedRows(Value* value) {
  const std::optional<WithScalar> product = MadeWithScalar(value, Kind::kMultiply);
  if (!product) return ReducedRows(value, Kind::kMean);
  const std::optional<Rows> rows = ReducedRows(product->value, Kind::kSum);
  return rows && product->scalar == 1.0f / rows->width ? rows : std::nullopt;
}

// Returns the rows that an operation of this kind has set against their own means.
std::optional<Rows> CentredRows(Value* value, Kind kind) {
  const Operation* difference = MadeBy(value, kind);
  const std::optional<Rows> rows = difference ? AveragedRows(difference->inputs[1]) : std::nullopt;
  return rows && AreSame(difference->inputs[0], rows->values) && KeepsRows(*difference, *rows)
             ? rows
             : std::nullopt;
}

Value* SquaredValue(Value* value) {
  if (const Operation* square = MadeBy(value, Kind::kSquare)) return square->inputs[0];
  const Operation* product = MadeBy(value, Kind::kMultiply);
  return product && product->inputs[0] == product->inputs[1] ? product->inputs[0] : nullptr;
}

// Keras subtracts the square of the centred rows' mean, which is 0 but for rounding.
Value* WithoutCorrection(Value* variance) {
  const Operation* difference = BeforeReshapes(variance)->producer;
  if (!difference || difference->kind != Kind::kSubtract ||
      difference->limits->highest < __builtin_inff())
    return variance;
  Value* mean = SquaredValue(difference->inputs[1]);
  const std::optional<Rows> centred = mean ? AveragedRows(mean) : std::nullopt;
  const std::optional<Rows> rows =
      centred ? CentredRows(centred->values, Kind::kSubtract) : std::nullopt;
  const bool is_zero = rows && rows->width == centred->width;
  return is_zero && difference->inputs[0]->count() == variance->count() ? difference->inputs[0]
                                                                        : variance;
}

std::optional<Scale> MatchVariance(Value* variance) {
  const std::optional<Rows> squares = AveragedRows(WithoutCorrection(variance));
  if (!squares) return std::nullopt;
  Value* squared = SquaredValue(squares->values);
  const std::optional<Rows> centred = squared
                                          ? CentredRows(squared, Kind::kSubtract)
                                          : CentredRows(squares->values, Kind::kSquaredDifference);
  if (centred && centred->width == squares->width) return Scale{*centred, /*centres=*/true};
  if (squared) return Scale{{squared, squares->width}, /*centres=*/false};
  return std::nullopt;
}

std::optional<Scale> MatchScaleWithoutGains(Value* value) {
  const Operation* root = MadeBy(value, Kind::kReciprocalRoot);
  const std::optional<WithScalar> sum =
      root ? MadeWithScalar(root->inputs[0], Kind::kAdd) : std::nullopt;
  std::optional<Scale> scale = sum ? MatchVariance(sum->value) : std::nullopt;
  if (scale) scale->epsilon = sum->scalar;
  return scale;
}

std::optional<Scale> MatchScale(Value* value) {
  const Operation* product = MadeBy(value, Kind::kMultiply);
  if (!product) return MatchScaleWithoutGains(value);
  for (const int side : {0, 1}) {
    std::optional<Scale> scale = MatchScaleWithoutGains(product->inputs[side]);
    if (!scale || !HasColumnConstant(*product, 1 - side, scale->rows)) continue;
    scale->gains = product->inputs[1 - side];
    return scale;
  }
  return std::nullopt;
}

// A product of some value and a Scale.
struct Scaled {
  Value* value;
  Value* factor;
  Scale scale;
};

std::optional<Scaled> MatchScaled(Value* value) {
  const Operation* product = MadeBy(value, Kind::kMultiply);
  for (int side = 0; product && side < 2; ++side) {
    const std::optional<Scale> scale = MatchScale(product->inputs[side]);
    if (scale && KeepsRows(*product, scale->rows))
      return Scaled{product->inputs[1 - side], product->inputs[side], *scale};
  }
  return std::nullopt;
}

void Replace(Graph& graph, Operation& last, const Scale& scale, Value* offsets) {
  const auto inputs = {scale.rows.values, scale.gains, offsets};
  graph.Replace(graph.New<Normalization>(inputs, scale.rows.width, scale.centres, scale.epsilon,
                                         last.output));
}

bool FuseProduct(Graph& graph, Operation& last) {
  const std::optional<Scaled> scaled = MatchScaled(last.output);
  if (!scaled) return false;
  const Scale& scale = scaled->scale;
  const std::optional<Rows> rows = scale.centres ? CentredRows(scaled->value, Kind::kSubtract)
                                                 : Rows{scaled->value, scale.rows.width};
  if (!(rows == scale.rows)) return false;
  Replace(graph, last, scale, /*offsets=*/nullptr);
  return true;
}

bool IsAllZeros(Value& value) {
  if (!value.is_constant()) return false;
  for (int64_t position = 0; position < value.count(); ++position) {
    if (value.constants<float>()[position] != 0) return false;
  }
  return true;
}

bool FuseSum(Graph& graph, Operation& last, int product_side) {
  const std::optional<Scaled> scaled = MatchScaled(last.inputs[product_side]);
  const Operation* shift = MadeBy(last.inputs[1 - product_side], Kind::kSubtract);
  if (!scaled || !shift) return false;
  const Rows& rows = scaled->scale.rows;
  if (!scaled->scale.centres || !AreSame(scaled->value, rows.values) || !KeepsRows(last, rows) ||
      !KeepsRows(*shift, rows))
    return false;

  const std::optional<Scaled> mean = MatchScaled(shift->inputs[1]);
  if (!mean || !AreSame(mean->factor, scaled->factor) || !(AveragedRows(mean->value) == rows))
    return false;
  const bool has_offsets = HasColumnConstant(*shift, 0, rows);
  if (!has_offsets && !IsAllZeros(*shift->inputs[0])) return false;
  Replace(graph, last, scaled->scale, has_offsets ? shift->inputs[0] : nullptr);
  return true;
}

// The gains and the offsets may also follow as nodes of their own.
bool FuseColumnConstant(Graph& graph, Operation& last, int side) {
  Operation* maker = MadeOnlyForReader(last.inputs[side]);
  if (!maker || maker->kind != Kind::kNormalization) return false;
  const auto input = last.kind == Kind::kAdd ? Normalization::kOffsets : Normalization::kGains;
  const Rows rows = {maker->output, static_cast<Normalization*>(maker)->width};
  if (maker->inputs[input] || maker->inputs[Normalization::kOffsets] ||
      !HasColumnConstant(last, 1 - side, rows))
    return false;
  graph.SetInput(*maker, input, last.inputs[1 - side]);
  graph.Merge(*maker, last);
  return true;
}

}  // namespace

void FuseNormalization(Graph& graph, Operation& last) {
  if ((last.kind != Kind::kAdd && last.kind != Kind::kMultiply) || last.has_limits()) return;
  if (last.kind == Kind::kMultiply && FuseProduct(graph, last)) return;
  for (const int side : {0, 1}) {
    if (last.kind == Kind::kAdd && FuseSum(graph, last, side)) return;
    if (FuseColumnConstant(graph, last, side)) return;
  }
}

}  // namespace tflite_builder::delegate
