#include "vector/product.h"

#include <algorithm>

namespace tflite_builder::vector {
namespace {

// A piece of work that must make its own panels needs this many rows to repay them.
constexpr int64_t kRowsThatRepayPanels = 192;

}  // namespace

void Multiply(const ProductKernels& kernels, const Product& product, const Workers& workers) {
  const int64_t rows = product.input.rows;
  const int64_t units = product.weights.units;
  const int64_t cycles = rows * units * product.depth() / kMultipliesPerCycle + rows * units / 4;

  // Every worker reads all of the operand that is not shared out, so that should be the smaller.
  const bool has_panels = product.weights.panels != nullptr;
  const int64_t panels = DivideRoundingUp(units, kernels.panel_units);
  const bool has_many_rows =
      has_panels ? rows >= units : rows >= kRowsThatRepayPanels * workers.count();
  if (has_many_rows || panels < workers.count()) {
    const int64_t most_pieces =
        std::max<int64_t>(rows / kRowsThatRepayPanels / workers.count(), 1) * workers.count();
    const int64_t step =
        RoundUp(has_panels ? 1 : DivideRoundingUp(rows, most_pieces), kernels.tile_rows);
    const int64_t steps = DivideRoundingUp(rows, step);
    workers.Share(steps, cycles / steps, [&](Range piece, char* scratch) {
      kernels.multiply(product, {piece.first * step, std::min(piece.end * step, rows)}, {0, units},
                       scratch);
    });
    return;
  }
  workers.Share(panels, cycles / panels, [&](Range piece, char* scratch) {
    const int64_t step = kernels.panel_units;
    kernels.multiply(product, {0, rows}, {piece.first * step, std::min(piece.end * step, units)},
                     scratch);
  });
}

int64_t SizeOfAllPanels(const ProductKernels& kernels, const Product& product) {
  return DivideRoundingUp(product.weights.units, kernels.panel_units) * kernels.panel_size(product);
}

void PackAllPanels(const ProductKernels& kernels, const Product& product, char* panels) {
  const int64_t panel_size = kernels.panel_size(product);
  for (int64_t unit = 0; unit < product.weights.units; unit += kernels.panel_units) {
    kernels.pack(product, unit, panels);
    panels += panel_size;
  }
}

}  // namespace tflite_builder::vector
