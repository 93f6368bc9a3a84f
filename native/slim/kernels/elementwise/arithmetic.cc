// The ops that compute a number from two numbers.
#include <cmath>
#include <complex>

#include "kernels/elementwise/broadcast.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

constexpr float kLargestFloat16 = 65504;

// Integers are added and multiplied as unsigned ones, which may wrap around.
template <typename Number> Number Sum(Number left, Number right) { return left + right; }
template <typename Number> Number Difference(Number left, Number right) { return left - right; }
template <typename Number> Number Product(Number left, Number right) { return left * right; }
template <typename Number> Number Quotient(Number left, Number right) { return left / right; }
template <typename Number> Number Larger(Number left, Number right) {
  return left > right ? left : right;
}
template <typename Number> Number Smaller(Number left, Number right) {
  return left < right ? left : right;
}
template <typename Number> Number SquaredDifference(Number left, Number right) {
  return (left - right) * (left - right);
}

// A double holds the quotient of two 32-bit integers closely enough to round it down.
double FlooredQuotient(double left, double right) { return std::floor(left / right); }

template <typename Number>
Number WithSignOf(Number divisor, Number remainder) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

float FloatModulo(float left, float right) { return WithSignOf(right, std::fmod(left, right)); }

int64_t IntegerModulo(int64_t left, int64_t right) {
  // The processor would trap on the lowest integer by -1.
  return right == -1 ? 0 : WithSignOf(right, left % right);
}

float FloatPower(float base, float exponent) { return std::pow(base, exponent); }

uint64_t IntegerPower(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 == 1) power *= base;
  }
  return power;
}

float Angle(float y, float x) { return std::atan2(y, x); }
float Sloped(float value, float slope) { return value >= 0 ? value : value * slope; }
int64_t ExclusiveOr(int64_t left, int64_t right) { return left ^ right; }
bool Both(bool left, bool right) { return left && right; }
bool Either(bool left, bool right) { return left || right; }

template <auto kFunction, typename Wide>
TfLiteStatus EachDivision(Node node, Wide* left, Wide* right, int count) {
  REQUIRE(node, std::count(right, right + count, 0) == 0, "A divisor is zero.");
  return EachPair<kFunction>(node, left, right, count);
}

// Floats can hold what a division by zero gives, and quantised integers cannot.
TfLiteStatus DivideReals(Node node, float* left, float* right, int count) {
  if (HoldsFloats(node.output())) return EachPair<Quotient<float>>(node, left, right, count);
  return EachDivision<Quotient<float>>(node, left, right, count);
}

TfLiteStatus RaiseIntegers(Node node, int64_t* bases, int64_t* exponents, int count) {
  REQUIRE(node, *std::min_element(exponents, exponents + count) >= 0,
          "An integer's exponent is negative.");
  return EachPair<IntegerPower>(node, bases, exponents, count);
}

TfLiteStatus ShiftRight(Node node, int64_t* values, int64_t* distances, int count) {
  const int64_t farthest = 8 * ValueSize(node.output().type) - 1;
  for (int i = 0; i < count; ++i) values[i] >>= std::clamp<int64_t>(distances[i], 0, farthest);
  return kTfLiteOk;
}

Bounds BoundsOf(TfLiteFusedActivation activation, TfLiteType type) {
  if (activation == kTfLiteActReluN1To1) return {-1, 1};
  if (activation == kTfLiteActRelu6) return {0, 6};
  // The reference keeps a float finite even if there is no activation.
  float largest = Bounds().highest;
  if (type == kTfLiteFloat32) largest = std::numeric_limits<float>::max();
  if (type == kTfLiteFloat16) largest = kLargestFloat16;
  return {activation == kTfLiteActRelu ? 0 : -largest, largest};
}

// This computes with the numbers that quantised integers stand for. Options, if the op has any,
// give its activation.
template <Combine<float> kOnReals, Combine<int64_t> kOnIntegers, typename Options = void>
class Arithmetic : public BinaryKernel {
  TfLiteStatus Run(Node node) override {
    const TfLiteTensor& output = node.output();
    Bounds bounds;
    if constexpr (!std::is_void_v<Options>) {
      bounds = BoundsOf(node.options<Options>().activation, output.type);
    }
    if (HoldsFloats(output) || HasScale(output)) return CombineInputs(node, kOnReals, bounds);
    return CombineInputs(node, kOnIntegers, bounds);
  }
};

// This computes with integers as they are stored, whatever scales they have.
template <Combine<float> kOnFloats, Combine<int64_t> kOnIntegers>
class OnStoredValues : public BinaryKernel {
  TfLiteStatus Run(Node node) override {
    if (HoldsFloats(node.output())) return CombineInputs(node, kOnFloats);
    return CombineInputs(node, kOnIntegers);
  }
};

// This is for an op that takes only reals, or only integers.
template <typename Wide, Combine<Wide> kCombine>
class OnOneKind : public BinaryKernel {
  TfLiteStatus Run(Node node) override { return CombineInputs(node, kCombine); }
};

class ComplexProduct : public BinaryKernel {
  TfLiteStatus Run(Node node) override {
    using Complex = std::complex<float>;
    BroadcastWalk left_walk(node.input(0), node.output());
    BroadcastWalk right_walk(node.input(1), node.output());
    std::generate_n(ValuesOf<Complex>(node.output()), ElementCount(node.output()), [&] {
      return ValueAt<Complex>(node.input(0).data.data, left_walk.TakeOne()) *
             ValueAt<Complex>(node.input(1).data.data, right_walk.TakeOne());
    });
    return kTfLiteOk;
  }
};

}  // namespace

TfLiteRegistration* RegisterAdd() {
  return RegistrationOf<
      Arithmetic<EachPair<Sum<float>>, EachPair<Sum<uint64_t>>, TfLiteAddParams>>();
}

TfLiteRegistration* RegisterSub() {
  return RegistrationOf<
      Arithmetic<EachPair<Difference<float>>, EachPair<Difference<uint64_t>>, TfLiteSubParams>>();
}

TfLiteRegistration* RegisterMul() {
  return RegistrationOf<
      Arithmetic<EachPair<Product<float>>, EachPair<Product<uint64_t>>, TfLiteMulParams>>();
}

TfLiteRegistration* RegisterComplexMul() { return RegistrationOf<ComplexProduct>(); }

TfLiteRegistration* RegisterDiv() {
  return RegistrationOf<
      Arithmetic<DivideReals, EachDivision<Quotient<int64_t>>, TfLiteDivParams>>();
}

TfLiteRegistration* RegisterSquaredDifference() {
  return RegistrationOf<
      Arithmetic<EachPair<SquaredDifference<float>>, EachPair<SquaredDifference<uint64_t>>>>();
}

TfLiteRegistration* RegisterMaximum() {
  return RegistrationOf<OnStoredValues<EachPair<Larger<float>>, EachPair<Larger<int64_t>>>>();
}

TfLiteRegistration* RegisterMinimum() {
  return RegistrationOf<OnStoredValues<EachPair<Smaller<float>>, EachPair<Smaller<int64_t>>>>();
}

TfLiteRegistration* RegisterFloorDiv() {
  return RegistrationOf<
      OnStoredValues<EachDivision<FlooredQuotient>, EachDivision<FlooredQuotient>>>();
}

TfLiteRegistration* RegisterFloorMod() {
  return RegistrationOf<OnStoredValues<EachPair<FloatModulo>, EachDivision<IntegerModulo>>>();
}

TfLiteRegistration* RegisterPow() {
  return RegistrationOf<OnStoredValues<EachPair<FloatPower>, RaiseIntegers>>();
}

TfLiteRegistration* RegisterAtan2() { return RegistrationOf<OnOneKind<float, EachPair<Angle>>>(); }

TfLiteRegistration* RegisterPrelu() { return RegistrationOf<OnOneKind<float, EachPair<Sloped>>>(); }

TfLiteRegistration* RegisterBitwiseXor() {
  return RegistrationOf<OnOneKind<int64_t, EachPair<ExclusiveOr>>>();
}

TfLiteRegistration* RegisterRightShift() {
  return RegistrationOf<OnOneKind<int64_t, ShiftRight>>();
}

TfLiteRegistration* RegisterLogicalAnd() {
  return RegistrationOf<OnOneKind<int64_t, EachPair<Both>>>();
}

TfLiteRegistration* RegisterLogicalOr() {
  return RegistrationOf<OnOneKind<int64_t, EachPair<Either>>>();
}

}  // namespace tflite_builder::kernels
