#include "delegate/model_node.h"
#include "delegate/window.h"
#include "delegate/xnnpack_graph.h"

namespace tflite_builder::delegate {
namespace {

class ResizeBilinear : public XnnpackOperation {
 public:
  ResizeBilinear(Value* input, uint32_t flags, Value* output)
      : XnnpackOperation("Resize", {input}, output), flags_(flags) {}

  void Define(XnnpackGraph& graph) override {
    graph.Check(xnn_define_static_resize_bilinear_2d(graph.subgraph(), output->shape[kHeight],
                                                     output->shape[kWidth], graph.IdOf(inputs[0]),
                                                     graph.IdOf(output), flags_));
  }

 private:
  const uint32_t flags_;
};

}  // namespace

bool TranslateResizeBilinear(ModelNode& node) {
  Value* input = node.input(0);
  if (!node.CanComputeOn(*input) || !input->HasEncodingOf(*node.output())) return false;
  const auto& options = node.options<TfLiteResizeBilinearParams>();
  uint32_t flags = 0;
  if (options.align_corners) {
    flags = XNN_FLAG_ALIGN_CORNERS;
  } else if (!options.half_pixel_centers) {
    flags = XNN_FLAG_TENSORFLOW_LEGACY_MODE;
  }
  node.graph().Append<ResizeBilinear>(input, flags, node.output());
  return true;
}

}  // namespace tflite_builder::delegate
