// The six comparisons.
#include <cmath>
#include <functional>
#include <string_view>

#include "kernels/elementwise/broadcast.h"
#include "kernels/support/for_type.h"
#include "tensorflow/lite/string_util.h"

namespace tflite_builder::kernels {
namespace {

// The reference compares quantised numbers after rounding them to this many parts of a unit.
constexpr double kPartsPerUnit = 256;

// Rounds twice, as the reference's fixed-point product does, so that the same values tie.
void RoundToParts(const TfLiteTensor& source, double unit, int64_t* block, int count) {
  int exponent;
  const double fraction = std::frexp(source.params.scale / unit, &exponent);
  const double power_of_two = std::ldexp(1.0, exponent);
  for (int i = 0; i < count; ++i) {
    const double parts = (block[i] - source.params.zero_point) * kPartsPerUnit;
    block[i] = std::round(std::floor(parts * fraction + 0.5) * power_of_two);
  }
}

template <Combine<int64_t> kCompare>
TfLiteStatus AfterRounding(Node node, int64_t* left, int64_t* right, int count) {
  // The unit grows with the scales, as it does in patches/tensorflow/kernels/comparisons.patch.
  const double largest_scale = std::max(node.input(0).params.scale, node.input(1).params.scale);
  const double unit = largest_scale < 1 ? 1 : 2 * largest_scale;
  RoundToParts(node.input(0), unit, left, count);
  RoundToParts(node.input(1), unit, right, count);
  return kCompare(node, left, right, count);
}

std::string_view StringAt(const TfLiteTensor& tensor, int64_t index) {
  const tflite::StringRef string = tflite::GetString(&tensor, index);
  return {string.str, static_cast<std::size_t>(string.len)};
}

bool HoldsItsStrings(const TfLiteTensor& tensor) {
  return tensor.data.data && tensor.bytes >= sizeof(int32_t) &&
         tflite::GetStringCount(&tensor) == ElementCount(tensor);
}

TfLiteStatus CompareStrings(Node node, bool result_if_equal) {
  const TfLiteTensor& left = node.input(0);
  const TfLiteTensor& right = node.input(1);
  REQUIRE(node, HoldsItsStrings(left) && HoldsItsStrings(right),
          "An input does not hold as many strings as its shape says.");
  BroadcastWalk left_walk(left, node.output());
  BroadcastWalk right_walk(right, node.output());
  std::generate_n(ValuesOf<bool>(node.output()), ElementCount(node.output()), [&] {
    const bool equal = StringAt(left, left_walk.TakeOne()) == StringAt(right, right_walk.TakeOne());
    return equal == result_if_equal;
  });
  return kTfLiteOk;
}

template <typename Relation>
class Comparison : public BinaryKernel {
  static constexpr bool kIsOrder = Relation()(0, 1) != Relation()(1, 0);

  template <typename Wide>
  static bool Holds(Wide left, Wide right) {
    return Relation()(left, right);
  }

  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& input = node.input(0);
    if constexpr (!kIsOrder && IsKept(kTfLiteString)) {
      if (input.type == kTfLiteString) return CompareStrings(node, Relation()(0, 0));
    }
    // The reference does not round int16 before it orders it.
    const bool is_exact = kIsOrder && input.type == kTfLiteInt16;
    if (HoldsFloats(input) || (HasScale(input) && is_exact)) {
      return CombineInputs<float>(node, EachPair<Holds<float>>);
    }
    constexpr Combine<int64_t> kCompare = EachPair<Holds<int64_t>>;
    return CombineInputs(node, HasScale(input) ? AfterRounding<kCompare> : kCompare);
  }
};

}  // namespace

TfLiteRegistration* RegisterEqual() { return RegistrationOf<Comparison<std::equal_to<>>>(); }
TfLiteRegistration* RegisterNotEqual() { return RegistrationOf<Comparison<std::not_equal_to<>>>(); }
TfLiteRegistration* RegisterLess() { return RegistrationOf<Comparison<std::less<>>>(); }
TfLiteRegistration* RegisterGreater() { return RegistrationOf<Comparison<std::greater<>>>(); }

TfLiteRegistration* RegisterLessEqual() { return RegistrationOf<Comparison<std::less_equal<>>>(); }

TfLiteRegistration* RegisterGreaterEqual() {
  return RegistrationOf<Comparison<std::greater_equal<>>>();
}

}  // namespace tflite_builder::kernels
