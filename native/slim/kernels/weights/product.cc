#include "kernels/weights/product.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "kernels/support/for_type.h"
#include "kernels/weights/numbers.h"
#include "kernels/weights/sparse_rows.h"

namespace tflite_builder::kernels {
namespace {

// This many units are computed together, so that each input is loaded once for all of them.
constexpr int kUnitsAtOnce = 4;

template <typename Number>
using PerUnit = std::array<Number, kUnitsAtOnce>;

// This many products of an 8-bit value and a 16-bit one cannot overflow an int32_t.
constexpr int64_t kLongestRun = 256;

// This is the inner loop. The weights of the four units start `depth` apart.
template <typename Sum>
PerUnit<Sum> Dot(const int16_t* inputs, const int16_t* weights, int64_t depth, int count) {
  Sum first = 0, second = 0, third = 0, fourth = 0;
#pragma clang loop vectorize_width(8) interleave_count(1)
  for (int index = 0; index < count; ++index) {
    const int32_t input = inputs[index];
    first += input * weights[index];
    second += input * weights[depth + index];
    third += input * weights[2 * depth + index];
    fourth += input * weights[3 * depth + index];
  }
  return {first, second, third, fourth};
}

float FloatDot(const float* inputs, const float* weights, int64_t depth) {
  float sum = 0;
  // This lets the compiler add in another order.
#pragma clang loop vectorize(enable)
  for (int64_t index = 0; index < depth; ++index) sum += inputs[index] * weights[index];
  return sum;
}

// The unpacked weights of a few units, with the scaling of each of their blocks.
class UnitGroup {
 public:
  UnitGroup(const Scales& scales, int64_t depth)
      : scales_(scales),
        depth_(depth),
        block_width_(scales.is_blockwise() ? scales.block_width() : depth),
        blocks_(scales.is_blockwise() ? scales.blocks_per_row() : 1),
        weights_(kUnitsAtOnce * depth),
        scalings_(kUnitsAtOnce * blocks_) {}

  // Places beyond `count` keep what they held, and their sums mean nothing.
  void Load(const TfLiteTensor& weights, const Units& units, int first, int count) {
    for (int place = 0; place < count; ++place) {
      const int unit = first + place;
      int16_t* values = weights_.data() + place * depth_;
      if (weights.sparsity) {
        ReadSparseRow(weights, unit, values);
      } else {
        ReadAsInt16(weights, units.WeightsOf(unit, depth_), values);
      }
      if (scales_.is_blockwise()) {
        scales_.ReadRow(unit, scalings_.data() + place * blocks_);
      } else {
        scalings_[place] = scales_.OfChannel(unit);
      }
    }
    const auto is_off_center = [](Scaling scaling) { return scaling.zero_point != 0; };
    has_zero_points_ = std::any_of(scalings_.begin(), scalings_.end(), is_off_center);
  }

  // Returns the sums of the inputs times each unit's real weights.
  template <typename Sum>
  PerUnit<double> Weigh(const int16_t* inputs) const {
    PerUnit<double> totals = {};
    for (int block = 0; block < blocks_; ++block) {
      const int64_t block_end = std::min((block + 1) * block_width_, depth_);
      for (int64_t start = block * block_width_; start < block_end; start += kLongestRun) {
        const int count = std::min(kLongestRun, block_end - start);
        const PerUnit<Sum> sums = Dot<Sum>(inputs + start, &weights_[start], depth_, count);
        const double input_sum = has_zero_points_ ? SumOf(inputs + start, count) : 0;
        for (int place = 0; place < kUnitsAtOnce; ++place) {
          const Scaling scaling = scalings_[place * blocks_ + block];
          totals[place] += (sums[place] - input_sum * scaling.zero_point) * scaling.scale;
        }
      }
    }
    return totals;
  }

 private:
  static int32_t SumOf(const int16_t* inputs, int count) {
    int32_t sum = 0;
    for (int index = 0; index < count; ++index) sum += inputs[index];
    return sum;
  }

  const Scales& scales_;
  const int64_t depth_;
  const int64_t block_width_;
  const int blocks_;
  std::vector<int16_t> weights_;
  std::vector<Scaling> scalings_;
  bool has_zero_points_ = false;
};

bool IsInteger(const TfLiteTensor& tensor) {
  return tensor.type != kTfLiteFloat32 && tensor.type != kTfLiteFloat16;
}

TfLiteStatus CheckActivations(Node node, const TfLiteTensor& tensor) {
  if (!IsInteger(tensor)) return kTfLiteOk;
  const auto [scale, zero_point] = tensor.params;
  REQUIRE(node, std::isfinite(scale) && scale > 0, "The scale %g is not positive and finite.",
          scale);
  const IntegerRange range = tensor.type == kTfLiteInt8 ? RangeOf(kTfLiteInt8) : IntegerRange{0, 0};
  REQUIRE(node, range.lowest <= zero_point && zero_point <= range.highest,
          "An input or output of type %s cannot have the zero point %d.",
          TfLiteTypeGetName(tensor.type), zero_point);
  return kTfLiteOk;
}

double Activate(TfLiteFusedActivation activation, double real) {
  switch (activation) {
    case kTfLiteActRelu:
      return std::max(real, 0.0);
    case kTfLiteActReluN1To1:
      return std::clamp(real, -1.0, 1.0);
    case kTfLiteActRelu6:
      return std::clamp(real, 0.0, 6.0);
    case kTfLiteActTanh:
      return std::tanh(static_cast<float>(real));
    case kTfLiteActSignBit:
      return std::signbit(real);
    default:
      return real;
  }
}

template <typename Integer>
void StoreQuantized(TfLiteTensor& output, int64_t index, double real) {
  const double steps = std::round(real / output.params.scale) + output.params.zero_point;
  const IntegerRange range = RangeOf(output.type);
  ValuesOf<Integer>(output)[index] = Saturate<double>(steps, range.lowest, range.highest);
}

}  // namespace

Product::Product(const StoredNode& stored, Operands operands)
    : operands_(operands),
      weight_scales_(stored.InputQuantization(operands.weights)),
      bias_scales_(stored.InputQuantization(operands.bias)) {}

TfLiteStatus Product::Prepare(Node node, int unit_axis, TfLiteFusedActivation activation) {
  const TfLiteTensor& weights = node.input(operands_.weights);
  unit_count_ = ShapeOf(weights)[unit_axis];
  activation_ = activation;
  TF_LITE_ENSURE_STATUS(CheckActivations(node, node.input(operands_.input)));
  TF_LITE_ENSURE_STATUS(CheckActivations(node, node.output()));
  if (!HasFloatWeights(node)) {
    TF_LITE_ENSURE_STATUS(weight_scales_.Prepare(node, weights));
    REQUIRE(node, weight_scales_.is_blockwise() || weight_scales_.VariesOnlyAlong(unit_axis),
            "The weights' scales must lie along their output channels, which are axis %d.",
            unit_axis);
  }
  if (weights.sparsity) TF_LITE_ENSURE_STATUS(CheckSparseRows(node, weights));

  const TfLiteTensor* bias = node.optional_input(operands_.bias);
  if (!bias) return kTfLiteOk;
  REQUIRE(node, ElementCount(*bias) == unit_count_,
          "The bias must have a value for each of the %d output channels.", unit_count_);
  const bool has_own_scales = IsInteger(*bias) && weight_scales_.is_blockwise();
  if (!has_own_scales) return kTfLiteOk;
  REQUIRE(node, RankOf(*bias) == 1, "A bias with scales of its own must have one axis.");
  return bias_scales_.Prepare(node, *bias);
}

bool Product::HasFloatWeights(Node node) const {
  return IsKept(kTfLiteFloat16) && node.input(operands_.weights).type == kTfLiteFloat16;
}

float Product::ReadInput(Node node, Span span, int16_t* values) const {
  const TfLiteTensor& input = node.input(operands_.input);
  if (!HasFloatWeights(node)) return ReadAsSteps(input, span, values);
  ReadAsInt16(input, span, values);
  return 1;
}

void Product::MultiplyFloats(Node node, const InputRows& rows, const Units& units,
                             int64_t first_row) const {
  const int64_t depth = rows.depth();
  std::vector<float> inputs(rows.count() * depth);
  const int16_t* bits = rows.values(0);
  for (float& input : inputs) input = fp16_ieee_to_fp32_value(*bits++);

  std::vector<float> weights(depth);
  for (int unit = units.first; unit < units.first + units.count; ++unit) {
    ReadAsFloat(node.input(operands_.weights), units.WeightsOf(unit, depth), weights.data());
    const double bias = BiasOf(node, unit);
    for (int row = 0; row < rows.count(); ++row) {
      const float sum = FloatDot(inputs.data() + row * depth, weights.data(), depth);
      Store(node.output(), (first_row + row) * unit_count_ + unit, sum + bias);
    }
  }
}

void Product::Multiply(Node node, const InputRows& rows, const Units& units,
                       int64_t first_row) const {
  if (HasFloatWeights(node)) return MultiplyFloats(node, rows, units, first_row);
  const TfLiteTensor& weights = node.input(operands_.weights);
  const bool needs_wide_sums = IsKept(kTfLiteInt16) && weights.type == kTfLiteInt16 &&
                               node.input(operands_.input).type == kTfLiteInt16;
  UnitGroup group(weight_scales_, rows.depth());
  const int end = units.first + units.count;
  for (int first = units.first, count; first < end; first += count) {
    count = std::min(kUnitsAtOnce, end - first);
    group.Load(weights, units, first, count);
    PerUnit<double> biases = {};
    for (int place = 0; place < count; ++place) biases[place] = BiasOf(node, first + place);

    for (int row = 0; row < rows.count(); ++row) {
      const PerUnit<double> totals = needs_wide_sums ? group.Weigh<int64_t>(rows.values(row))
                                                     : group.Weigh<int32_t>(rows.values(row));
      const int64_t start = (first_row + row) * unit_count_ + first;
      for (int place = 0; place < count; ++place) {
        Store(node.output(), start + place, totals[place] * rows.scale(row) + biases[place]);
      }
    }
  }
}

double Product::BiasOf(Node node, int unit) const {
  const TfLiteTensor* bias = node.optional_input(operands_.bias);
  if (!bias) return 0;
  const double stored = ReadNumber(bias->type, bias->data.data, unit);
  if (!IsInteger(*bias)) return stored;
  if (weight_scales_.is_blockwise()) {
    const Scaling scaling = bias_scales_.OfChannel(unit);
    return (stored - scaling.zero_point) * scaling.scale;
  }
  // The format fixes this scale, whatever the bias itself says.
  return stored * node.input(operands_.input).params.scale * weight_scales_.OfChannel(unit).scale;
}

void Product::Store(TfLiteTensor& output, int64_t index, double real) const {
  real = Activate(activation_, real);
  if (IsKept(kTfLiteFloat32) && output.type == kTfLiteFloat32) {
    ValuesOf<float>(output)[index] = real;
  } else if (IsKept(kTfLiteFloat16) && output.type == kTfLiteFloat16) {
    ValuesOf<Float16>(output)[index] = Float16(real);
  } else if (IsKept(kTfLiteInt16) && output.type == kTfLiteInt16) {
    StoreQuantized<int16_t>(output, index, real);
  } else if (IsKept(kTfLiteInt8) && output.type == kTfLiteInt8) {
    StoreQuantized<int8_t>(output, index, real);
  }
}

}  // namespace tflite_builder::kernels
