// SUM of quantised int16. The sums are exact, and are rounded once to the output's scale.
#include <algorithm>
#include <cmath>

#include "kernels/support/tensors.h"
#include "tensorflow/lite/core/c/builtin_op_data.h"

namespace tflite_builder::kernels {
namespace {

class Int16Sum : public Kernel {
 public:
  bool CanSizeOutputsEarly(Node node) const override { return IsConstant(node.input(1)); }

  TfLiteStatus Prepare(Node node) override {
    const TfLiteQuantizationParams& from = node.input(0).params;
    const TfLiteQuantizationParams& to = node.output().params;
    REQUIRE(node, from.zero_point == 0 && to.zero_point == 0, "An int16 zero point must be 0.");
    rescale_ = static_cast<double>(from.scale) / to.scale;
    REQUIRE(node, std::isfinite(rescale_), "The scales must be numbers, and the output's not 0.");

    const Shape shape = ShapeOf(node.input(0));
    const int rank = shape.size();
    is_summed_.assign(rank, false);
    // A scalar is its own sum, whatever the axes say.
    for (const int64_t axis : rank > 0 ? ReadIntegers(node.input(1)) : std::vector<int64_t>()) {
      REQUIRE(node, axis >= -rank && axis < rank, "The input has no axis %d.",
              static_cast<int>(axis));
      is_summed_[axis < 0 ? axis + rank : axis] = true;
    }

    const bool keeps_axes = node.options<TfLiteReducerParams>().keep_dims;
    Shape output_shape;
    for (int axis = 0; axis < rank; ++axis) {
      if (!is_summed_[axis]) output_shape.push_back(shape[axis]);
      if (is_summed_[axis] && keeps_axes) output_shape.push_back(1);
    }
    return node.Resize(node.output(), output_shape);
  }

  TfLiteStatus Run(Node node) override {
    sums_.assign(ElementCount(node.output()), 0);
    if (ElementCount(node.input(0)) > 0) AddUp(node.input(0));
    std::transform(sums_.begin(), sums_.end(), ValuesOf<int16_t>(node.output()), [&](int64_t sum) {
      return static_cast<int16_t>(
          std::clamp<double>(std::round(sum * rescale_), INT16_MIN, INT16_MAX));
    });
    return kTfLiteOk;
  }

 private:
  // Goes through the input a row at a time. A scalar is one row of one value.
  void AddUp(const TfLiteTensor& input) {
    Shape rows = ShapeOf(input);
    const bool is_scalar = rows.empty();
    const int row_size = is_scalar ? 1 : rows.back();
    const int sums_in_row = is_scalar || is_summed_.back() ? 1 : row_size;
    if (!is_scalar) rows.pop_back();

    const int16_t* row = ValuesOf<int16_t>(input);
    std::vector<int> index(rows.size());
    do {
      int64_t output_row = 0;
      for (std::size_t axis = 0; axis < rows.size(); ++axis) {
        if (!is_summed_[axis]) output_row = output_row * rows[axis] + index[axis];
      }
      int64_t* sums = sums_.data() + output_row * sums_in_row;
      for (int column = 0; column < row_size; ++column) {
        sums[sums_in_row == 1 ? 0 : column] += row[column];
      }
      row += row_size;
    } while (Advance(index, rows));
  }

  double rescale_ = 1;
  std::vector<bool> is_summed_;
  std::vector<int64_t> sums_;
};

}  // namespace

TfLiteRegistration* RegisterInt16Sum() { return RegistrationOf<Int16Sum>(); }

}  // namespace tflite_builder::kernels
