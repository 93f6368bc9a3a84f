// How TensorFlow's ops slide a window over the middle axes of a tensor.
#ifndef TFLITE_BUILDER_KERNELS_FLEX_WINDOW_H_
#define TFLITE_BUILDER_KERNELS_FLEX_WINDOW_H_

#include <algorithm>
#include <climits>

#include "kernels/flex/node_def.h"
#include "kernels/support/tensors.h"

namespace tflite_builder::kernels::flex {

// The first axis is the batch, and the last holds the channels. Each list has an item for every
// axis, which is 1 for those two.
class Window {
 public:
  Window(const NodeDef& definition, std::string_view sizes_name)
      : sizes_(definition.Integers(sizes_name)),
        strides_(definition.Integers("strides")),
        rates_(definition.Integers("rates")),
        pads_(definition.Text("padding", "") == "SAME"),
        has_channels_last_(definition.Text("data_format", "NDHWC") == "NDHWC") {
    if (rates_.empty()) rates_.assign(sizes_.size(), 1);
  }

  // Checks the window against an input, and gives the number of its places along each axis.
  TfLiteStatus Fit(Node node, const Shape& input, Shape& places) {
    REQUIRE(node, has_channels_last_, "The channels must be the last axis.");
    for (const auto* list : {&sizes_, &strides_, &rates_}) {
      REQUIRE(node, list->size() == input.size() && list->front() == 1 && list->back() == 1,
              "The window must have an item for each axis, and 1 for the batch and the channels.");
      for (const int64_t item : *list) {
        REQUIRE(node, 0 < item && item <= INT_MAX, "The window's sizes must be positive.");
      }
    }
    places = input;
    overhangs_.assign(input.size(), 0);
    for (std::size_t axis = 0; axis < input.size(); ++axis) {
      const int64_t span = (sizes_[axis] - 1) * rates_[axis] + 1;
      const int64_t room = input[axis] + strides_[axis] - (pads_ ? 1 : span);
      REQUIRE(node, room >= 0, "The window is larger than the input.");
      places[axis] = room / strides_[axis];
      const int64_t reach = (places[axis] - 1) * strides_[axis] + span;
      if (pads_) overhangs_[axis] = std::max<int64_t>(0, reach - input[axis]) / 2;
    }
    return kTfLiteOk;
  }

  int64_t size(int axis) const { return sizes_[axis]; }

  // Returns where one tap of the window reads when it is in a place. That may lie in the padding.
  int64_t Position(int axis, int64_t place, int64_t tap) const {
    return place * strides_[axis] + tap * rates_[axis] - overhangs_[axis];
  }

 private:
  std::vector<int64_t> sizes_;
  std::vector<int64_t> strides_;
  std::vector<int64_t> rates_;
  std::vector<int64_t> overhangs_;
  bool pads_;
  bool has_channels_last_;
};

}  // namespace tflite_builder::kernels::flex

#endif  // TFLITE_BUILDER_KERNELS_FLEX_WINDOW_H_
