// Lets a convolution or a pooling pad its own input. PyTorch's models pad before nearly each one.
#include "delegate/graph.h"
#include "delegate/steps/pad.h"
#include "delegate/window.h"

namespace tflite_builder::delegate {
namespace {

// Every position of the window must still cover some of the image.
bool Widen(Slide& slide, const Pad& pad, ImageAxis axis) {
  slide.before += pad.before[axis];
  slide.after += pad.after(axis);
  return slide.before < slide.reach() && slide.after < slide.reach();
}

}  // namespace

void FusePadding(Graph& graph, Operation& last) {
  const Operation* maker = last.window() ? last.inputs[0]->producer : nullptr;
  if (!maker || maker->kind != Kind::kPad) return;
  const Pad& pad = static_cast<const Pad&>(*maker);
  Window window = *last.window();
  if (pad.Pads(kBatch) || pad.Pads(kChannels) || !pad.FillsWith(window.padding_value)) return;
  if (!Widen(window.down, pad, kHeight) || !Widen(window.across, pad, kWidth)) return;
  *last.window() = window;
  graph.SetInput(last, 0, pad.inputs[0]);
}

}  // namespace tflite_builder::delegate
