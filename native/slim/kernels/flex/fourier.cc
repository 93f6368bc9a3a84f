// Fourier transforms over the last one, two or three axes. An op's name says which, as in IRFFT2D:
// I is for the inverse, and R for a real signal, whose spectrum is given only up to its middle.
#include <algorithm>

#include "kernels/flex/fourier_plan.h"
#include "kernels/flex/node_def.h"
#include "kernels/support/for_type.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels {
namespace flex {
namespace {

// The plans and the block take 48 bytes for each value of a one-dimensional transform.
constexpr int64_t kMostValues = 1 << 24;

class Fourier : public Kernel {
 public:
  explicit Fourier(std::string_view options) {
    const NodeDef definition(options);
    const auto name_has = [&](char letter) {
      return definition.op().find(letter) != std::string_view::npos;
    };
    is_inverse_ = name_has('I');
    axes_ = name_has('3') ? 3 : name_has('2') ? 2 : 1;
  }

  bool CanSizeOutputsEarly(Node node) const override {
    return !IsReal(node) || IsConstant(node.input(1));
  }

  TfLiteStatus Prepare(Node node) override {
    Shape shape = ShapeOf(node.input(0));
    REQUIRE(node, shape.size() >= axes_, "The input must have at least %zu dimensions.", axes_);
    const auto first_axis = shape.end() - axes_;
    input_block_.assign(first_axis, shape.end());
    lengths_ = input_block_;
    if (IsReal(node)) {
      const std::vector<int64_t> given = ReadIntegers(node.input(1));
      REQUIRE(node, given.size() == axes_, "There must be a length for each axis.");
      lengths_.assign(given.begin(), given.end());
    }
    int64_t values = 1;
    for (const int length : lengths_) {
      values *= length;
      REQUIRE(node, length >= 0 && values <= kMostValues,
              "A transform must have no negative length, and at most 2^24 values.");
    }
    output_block_ = lengths_;
    if (IsReal(node) && !is_inverse_ && lengths_.back() > 0) {
      output_block_.back() = lengths_.back() / 2 + 1;
    }
    std::copy(output_block_.begin(), output_block_.end(), first_axis);
    plans_.clear();
    for (const int length : lengths_) plans_.emplace_back(values > 0 ? length : 0, is_inverse_);
    return node.Resize(node.output(), shape);
  }

  TfLiteStatus Run(Node node) override {
    const int64_t count = ElementCount(node.output()) / ElementCount(output_block_);
    std::vector<Complex> block(ElementCount(lengths_));
    for (int64_t index = 0; index < count; ++index) {
      TF_LITE_ENSURE_STATUS(Load(node, index, block));
      for (std::size_t axis = 0; axis < axes_; ++axis) {
        if (IsReal(node) && is_inverse_ && axis == axes_ - 1) MirrorRows(block);
        TransformAxis(axis, block);
      }
      TF_LITE_ENSURE_STATUS(Store(node, index, block));
    }
    return kTfLiteOk;
  }

 private:
  static bool IsReal(Node node) { return node.input_count() == 2; }

  // Calls `visit` with the offsets of each row that a block of this shape shares with the whole.
  template <typename Visit>
  void ForEachSharedRow(const Shape& shape, Visit visit) const {
    Shape rows(axes_ - 1);
    for (std::size_t axis = 0; axis < rows.size(); ++axis) {
      rows[axis] = std::min(shape[axis], lengths_[axis]);
    }
    if (ElementCount(rows) == 0) return;
    std::vector<int> row(rows.size());
    do {
      int64_t in_shape = 0, in_whole = 0;
      for (std::size_t axis = 0; axis < rows.size(); ++axis) {
        in_shape = (in_shape + row[axis]) * shape[axis + 1];
        in_whole = (in_whole + row[axis]) * lengths_[axis + 1];
      }
      visit(in_shape, in_whole);
    } while (Advance(row, rows));
  }

  // An input of another size than the lengths is cut off, or padded with zeros.
  TfLiteStatus Load(Node node, int64_t index, std::vector<Complex>& block) const {
    std::fill(block.begin(), block.end(), 0);
    const int width = std::min(input_block_.back(), lengths_.back());
    return ForValues(node, node.input(0).type, [&](auto zero) {
      const auto* values =
          ValuesOf<decltype(zero)>(node.input(0)) + index * ElementCount(input_block_);
      ForEachSharedRow(input_block_, [&](int64_t from, int64_t to) {
        std::copy_n(values + from, width, block.begin() + to);
      });
    });
  }

  TfLiteStatus Store(Node node, int64_t index, const std::vector<Complex>& block) const {
    const double scale = is_inverse_ ? 1.0 / block.size() : 1;
    return ForValues(node, node.output().type, [&](auto zero) {
      using Value = decltype(zero);
      Value* values = ValuesOf<Value>(node.output()) + index * ElementCount(output_block_);
      ForEachSharedRow(output_block_, [&](int64_t to, int64_t from) {
        for (int column = 0; column < output_block_.back(); ++column) {
          if constexpr (std::is_floating_point_v<Value>) {
            values[to + column] = scale * block[from + column].real();
          } else {
            values[to + column] = Value(scale * block[from + column]);
          }
        }
      });
    });
  }

  template <typename Body>
  static TfLiteStatus ForValues(Node node, TfLiteType type, const Body& body) {
    return ForType<float, double, std::complex<float>, Complex>(node, type, body);
  }

  // The second half of a real signal's spectrum follows from the first.
  void MirrorRows(std::vector<Complex>& block) const {
    const int length = lengths_.back();
    for (auto row = block.begin(); row != block.end(); row += length) {
      for (int column = length / 2 + 1; column < length; ++column) {
        row[column] = std::conj(row[length - column]);
      }
    }
  }

  void TransformAxis(std::size_t axis, std::vector<Complex>& block) {
    const int64_t stride = StridesOf(lengths_)[axis];
    std::vector<Complex> spectrum(lengths_[axis]);
    for (std::size_t start = 0; start < block.size(); start += stride * spectrum.size()) {
      for (int64_t offset = 0; offset < stride; ++offset) {
        Complex* line = &block[start + offset];
        plans_[axis].Transform(line, stride, spectrum.data());
        for (std::size_t step = 0; step < spectrum.size(); ++step)
          line[step * stride] = spectrum[step];
      }
    }
  }

  bool is_inverse_;
  std::size_t axes_;
  // A block is the part of a tensor that one transform reads or writes.
  Shape input_block_;
  Shape output_block_;
  Shape lengths_;
  std::vector<FourierPlan> plans_;
};

}  // namespace
}  // namespace flex

TfLiteRegistration* RegisterFlexFourier() { return RegistrationOf<flex::Fourier>(); }

}  // namespace tflite_builder::kernels
