/* These are the C API, and the functions, virtual tables and types of the namespace tflite. */
VERS_1.0 {
  global: TfLite*; _ZN6tflite*; _ZNK6tflite*; _ZT[VIS]N6tflite*;
  local: *;
};
