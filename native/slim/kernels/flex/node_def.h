// A Flex node's options are a FlexBuffer of two strings: the name of a TensorFlow op, and its
// NodeDef, which is a protocol buffer.
#ifndef TFLITE_BUILDER_KERNELS_FLEX_NODE_DEF_H_
#define TFLITE_BUILDER_KERNELS_FLEX_NODE_DEF_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tflite_builder::kernels::flex {

// A damaged one reads as if it had no op and no attributes.
class NodeDef {
 public:
  explicit NodeDef(std::string_view options);

  std::string_view op() const;

  // Each of these returns its last argument if the node leaves the attribute out.
  int64_t Integer(std::string_view name, int64_t usual) const;
  float Float(std::string_view name, float usual) const;
  bool Flag(std::string_view name, bool usual) const;
  std::string_view Text(std::string_view name, std::string_view usual) const;

  std::vector<int64_t> Integers(std::string_view name) const;

  // Returns each attribute as it is stored, but for those that are only notes of the exporter's.
  std::vector<std::string_view> StoredAttributes() const;

 private:
  std::string_view ValueOf(std::string_view name) const;

  std::string message_;
};

}  // namespace tflite_builder::kernels::flex

#endif  // TFLITE_BUILDER_KERNELS_FLEX_NODE_DEF_H_
