// The ops that go with Fourier transforms: Complex, Conj and Angle.
#include <algorithm>
#include <complex>
#include <numeric>

#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

// Returns a tensor's strides within a broadcast of this rank. An axis that repeats has none.
std::vector<int64_t> BroadcastStrides(Shape shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  std::vector<int64_t> strides = StridesOf(shape);
  for (std::size_t axis = 0; axis < rank; ++axis) strides[axis] *= shape[axis] != 1;
  return strides;
}

class FromParts : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    Shape shape = ShapeOf(node.input(0));
    Shape other = ShapeOf(node.input(1));
    if (shape.size() < other.size()) std::swap(shape, other);
    auto size = shape.end() - other.size();
    for (const int other_size : other) {
      if (*size == 1) *size = other_size;
      REQUIRE(node, other_size == *size || other_size == 1, "The two parts cannot be broadcast.");
      ++size;
    }
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const Shape shape = ShapeOf(node.output());
    return ForType<float, double>(node, node.input(0).type, [&](auto zero) {
      using Part = decltype(zero);
      for (int part = 0; part < 2; ++part) {
        const auto strides = BroadcastStrides(ShapeOf(node.input(part)), shape.size());
        Part* place = ValuesOf<Part>(node.output()) + part;
        std::vector<int> index(shape.size());
        do {
          const int64_t offset =
              std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
          *place = ValuesOf<Part>(node.input(part))[offset];
          place += 2;
        } while (Advance(index, shape));
      }
    });
  }
};

template <bool kGivesAngle>
class OfComplex : public Kernel {
 public:
  TfLiteStatus Prepare(Node node) override {
    return node.Resize(node.output(), ShapeOf(node.input(0)));
  }

  TfLiteStatus Run(Node node) override {
    const auto function = [](auto value) {
      if constexpr (kGivesAngle) {
        return std::arg(value);
      } else {
        return std::conj(value);
      }
    };
    const TfLiteTensor& input = node.input(0);
    return ForType<std::complex<float>, std::complex<double>>(node, input.type, [&](auto zero) {
      const auto* values = ValuesOf<decltype(zero)>(input);
      auto* results = ValuesOf<decltype(function(zero))>(node.output());
      std::transform(values, values + ElementCount(input), results, function);
    });
  }
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexAngle() { return RegistrationOf<flex::OfComplex<true>>(); }
TfLiteRegistration* RegisterFlexComplex() { return RegistrationOf<flex::FromParts>(); }
TfLiteRegistration* RegisterFlexConj() { return RegistrationOf<flex::OfComplex<false>>(); }

}  // namespace tflite_builder::kernels
