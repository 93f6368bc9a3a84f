#include <cstring>

#include "matrices/resources.h"

namespace tflite_builder::matrices {
namespace {

void Transpose(const char* source, int64_t lines, int64_t width, int value_size, char* target) {
  for (int64_t line = 0; line < lines; ++line) {
    for (int64_t place = 0; place < width; ++place, source += value_size) {
      std::memcpy(target + (place * lines + line) * value_size, source, value_size);
    }
  }
}

int64_t StoredLines(const Layout& layout) {
  return layout.order == Order::kRowMajor ? layout.rows : layout.columns;
}
int64_t StoredWidth(const Layout& layout) {
  return layout.order == Order::kRowMajor ? layout.columns : layout.rows;
}

// The loops read floats in either order.
Order OrderForWeights(const AnyMatrix& weights) {
  return weights.value_size == sizeof(float) ? weights.layout.order : Order::kRowMajor;
}

}  // namespace

InOrder::InOrder(const AnyMatrix& matrix, Order order) : matrix_(matrix) {
  const Layout& layout = matrix.layout;
  if (layout.order == order) return;
  copy_.resize(StoredLines(layout) * StoredWidth(layout) * matrix.value_size);
  Transpose(static_cast<const char*>(matrix.values), StoredLines(layout), StoredWidth(layout),
            matrix.value_size, copy_.data());
}

void InOrder::WriteBack() {
  if (copy_.empty()) return;
  Transpose(copy_.data(), StoredWidth(matrix_.layout), StoredLines(matrix_.layout),
            matrix_.value_size, static_cast<char*>(matrix_.values));
}

Operands::Operands(const AnyMatrix& left, const AnyMatrix& right, const Scaling& scaling,
                   const AnyMatrix& result)
    : weights_(left, OrderForWeights(left)),
      input_(right, Order::kColMajor),
      output_(result, Order::kColMajor) {
  const int64_t depth = left.layout.columns;
  product_.weights.values = weights_.values();
  product_.weights.units = left.layout.rows;
  const bool has_units_in_rows = OrderForWeights(left) == Order::kRowMajor;
  product_.weights.unit_stride = has_units_in_rows ? depth : 1;
  product_.weights.depth_stride = has_units_in_rows ? 1 : left.layout.rows;

  product_.input.values = input_.values();
  product_.input.rows = right.layout.columns;
  product_.input.row_stride = depth * right.value_size;
  product_.input.run_length = depth;

  product_.output.values = output_.values();
  product_.output.row_stride = left.layout.rows;
  product_.output.bias = scaling.bias;
  product_.output.lowest = scaling.lowest;
  product_.output.highest = scaling.highest;
}

void Operands::Multiply(const vector::ProductKernels& kernels, Context& context) {
  vector::Workers& workers = context.resources().workers;
  // With many more rows than units, one set of panels serves all the rows better than several.
  vector::Buffer& panels = context.resources().panels;
  if (product_.input.rows >
      std::max<int64_t>(product_.weights.units, vector::kMostRowsWithoutPanels)) {
    RequireMemory(panels.Reserve(vector::SizeOfAllPanels(kernels, product_)));
    vector::PackAllPanels(kernels, product_, panels.bytes());
    product_.weights.panels = panels.bytes();
  }
  RequireMemory(workers.ReserveScratch(kernels.panel_size(product_)));
  vector::Multiply(kernels, product_, workers);
  output_.WriteBack();
}

}  // namespace tflite_builder::matrices
