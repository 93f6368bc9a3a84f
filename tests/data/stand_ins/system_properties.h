// Stands in for <sys/system_properties.h>. A Linux machine has no such properties.
#define PROP_NAME_MAX 32
#define PROP_VALUE_MAX 92

static inline int __system_property_get(const char* name, char* value) {
  *value = 0;
  return 0;
}
