// SELECT and SELECT_V2, which take each value from the second input where the first is true, and
// from the third elsewhere.
#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/moving/copier.h"
#include "kernels/moving/sizing.h"

namespace tflite_builder::kernels {
namespace {

constexpr int kInputs = 3;

// This is an input along the output's last axis.
struct Row {
  const uint8_t* bytes;
  int64_t step;
};

template <std::size_t kSize>
void SelectRow(Row condition, Row chosen, Row other, int length, uint8_t* output) {
  for (int index = 0; index < length; ++index) {
    const Row& row = condition.bytes[index * condition.step] ? chosen : other;
    std::memcpy(output + index * kSize, row.bytes + index * row.step * kSize, kSize);
  }
}

auto RowSelector(std::size_t value_size) {
  switch (value_size) {
    case 1: return SelectRow<1>;
    case 2: return SelectRow<2>;
    case 4: return SelectRow<4>;
    case 8: return SelectRow<8>;
    default: return SelectRow<16>;
  }
}

class Selection : public Kernel {
 public:
  TfLiteStatus Run(Node node) override {
    // The extra first axis gives even a scalar a row.
    Shape rows = ShapeOf(node.output());
    rows.insert(rows.begin(), 1);
    std::array<Walk, kInputs> walks;
    for (int input = 0; input < kInputs; ++input) {
      walks[input] = Broadcasting(shapes_[input], rows.size());
    }
    const int length = rows.back();
    rows.pop_back();

    std::vector<int> index(rows.size());
    const std::size_t value_size = ValueSize(node.output().type);
    const auto row_of = [&](int input, std::size_t size) {
      const std::vector<int64_t>& steps = walks[input].steps;
      int64_t start = 0;
      for (std::size_t axis = 0; axis < rows.size(); ++axis) start += index[axis] * steps[axis];
      return Row{ValuesOf<uint8_t>(node.input(input)) + start * size, steps.back()};
    };
    const auto select_row = RowSelector(value_size);
    uint8_t* output = ValuesOf<uint8_t>(node.output());
    do {
      select_row(row_of(0, 1), row_of(1, value_size), row_of(2, value_size), length, output);
      output += length * value_size;
    } while (Advance(index, rows));
    return kTfLiteOk;
  }

 protected:
  void ReadShapes(Node node) {
    for (int input = 0; input < kInputs; ++input) shapes_[input] = ShapeOf(node.input(input));
  }

  // Each of these broadcasts to the output's shape.
  std::array<Shape, kInputs> shapes_;
};

// The condition has the shape of the values, or is one value, or chooses along their first axis.
class Select : public Selection {
 public:
  TfLiteStatus Prepare(Node node) override {
    ReadShapes(node);
    auto& [condition, chosen, other] = shapes_;
    // Converters mix scalars with vectors of one value.
    if (ElementCount(condition) == 1) condition.clear();
    if (ElementCount(chosen) == 1 && ElementCount(other) == 1) other = chosen;
    REQUIRE(node, chosen == other, "The two tensors of values must have one shape.");
    const bool chooses_rows = condition.size() == 1 && !chosen.empty() && condition[0] == chosen[0];
    REQUIRE(node, condition.empty() || chooses_rows || condition == chosen,
            "The condition must have the shape of the values, or of their first axis.");
    condition.resize(chosen.size(), 1);
    return SizeOutput(node, SizesOf(node.input(1)));
  }
};

class SelectV2 : public Selection {
 public:
  TfLiteStatus Prepare(Node node) override {
    ReadShapes(node);
    Sizes sizes(std::max({shapes_[0].size(), shapes_[1].size(), shapes_[2].size()}), 1);
    for (const Shape& shape : shapes_) {
      auto common = sizes.end() - shape.size();
      for (const int size : shape) {
        if (*common == 1) *common = size;
        REQUIRE(node, size == 1 || size == *common, "The inputs do not broadcast to one shape.");
        ++common;
      }
    }
    return SizeOutput(node, sizes);
  }
};

}  // namespace

TfLiteRegistration* RegisterSelect() { return RegistrationOf<Select>(); }
TfLiteRegistration* RegisterSelectV2() { return RegistrationOf<SelectV2>(); }

}  // namespace tflite_builder::kernels
