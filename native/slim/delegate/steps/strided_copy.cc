#include "delegate/steps/strided_copy.h"

#include <algorithm>
#include <cstring>

namespace tflite_builder::delegate {
namespace {

// A tile with this many rows and columns stays in the first cache, on both sides of a
// transposition.
constexpr int64_t kTileSide = 32;
constexpr int kBytesPerCycle = 8;

}  // namespace

StridedCopy::StridedCopy(const Layout& source, const Layout& target, int value_size)
    : source_offset_(source.offset * value_size),
      target_offset_(target.offset * value_size),
      run_size_(value_size) {
  std::vector<Axis>& axes = outer_axes_;
  for (std::size_t digit = 0; digit < source.digits.size(); ++digit) {
    const Axis axis = {source.digits[digit].size, source.digits[digit].stride * value_size,
                       target.digits[digit].stride * value_size};
    if (axis.size > 1) axes.push_back(axis);
  }
  for (; !axes.empty() && axes.back().source_stride == run_size_ &&
         axes.back().target_stride == run_size_;
       axes.pop_back()) {
    run_size_ *= axes.back().size;
  }
  if (axes.size() > 1) {
    columns_ = axes.back();
    axes.pop_back();
  }
  if (axes.empty()) return;

  // The rows are those neighbours that lie closest in the source.
  const auto is_closer = [](const Axis& one, const Axis& other) {
    return one.source_stride < other.source_stride;
  };
  const auto closest = std::min_element(axes.begin(), axes.end(), is_closer);
  rows_ = *closest;
  axes.erase(closest);
}

// A size that the compiler knows makes each copy one instruction. 0 stands for any other.
template <int kRunSize>
void StridedCopy::CopyRows(int64_t row_count, const char* source, char* target) const {
  const Axis rows = rows_;
  const Axis columns = columns_;
  const int64_t run_size = kRunSize ? kRunSize : run_size_;
  for (int64_t first = 0; first < columns.size; first += kTileSide) {
    const int64_t end = std::min(first + kTileSide, columns.size);
    for (int64_t row = 0; row < row_count; ++row) {
      for (int64_t column = first; column < end; ++column) {
        std::memcpy(target + row * rows.target_stride + column * columns.target_stride,
                    source + row * rows.source_stride + column * columns.source_stride, run_size);
      }
    }
  }
}

void StridedCopy::Run(const vector::Workers& workers, const char* source, char* target) const {
  source += source_offset_;
  target += target_offset_;
  if (rows_.size == 1) {
    constexpr int64_t kPiece = 4096;
    workers.Share(vector::DivideRoundingUp(run_size_, kPiece), kPiece / kBytesPerCycle,
                  [&](vector::Range pieces, char*) {
                    const int64_t first = pieces.first * kPiece;
                    std::memmove(target + first, source + first,
                                 std::min(pieces.end * kPiece, run_size_) - first);
                  });
    return;
  }

  const int64_t bands_per_matrix = vector::DivideRoundingUp(rows_.size, kTileSide);
  int64_t band_count = bands_per_matrix;
  for (const Axis& axis : outer_axes_) band_count *= axis.size;
  const int64_t cycles_each =
      std::min(rows_.size, kTileSide) * columns_.size * (1 + run_size_ / kBytesPerCycle);
  workers.Share(band_count, cycles_each, [&](vector::Range bands, char*) {
    for (int64_t band = bands.first; band < bands.end; ++band) {
      const int64_t first_row = band % bands_per_matrix * kTileSide;
      const char* from = source + first_row * rows_.source_stride;
      char* to = target + first_row * rows_.target_stride;
      int64_t matrix = band / bands_per_matrix;
      for (auto axis = outer_axes_.rbegin(); axis != outer_axes_.rend(); matrix /= axis++->size) {
        from += matrix % axis->size * axis->source_stride;
        to += matrix % axis->size * axis->target_stride;
      }
      const int64_t row_count = std::min(kTileSide, rows_.size - first_row);
      if (run_size_ == 1) {
        CopyRows<1>(row_count, from, to);
      } else if (run_size_ == 4) {
        CopyRows<4>(row_count, from, to);
      } else {
        CopyRows<0>(row_count, from, to);
      }
    }
  });
}

}  // namespace tflite_builder::delegate
