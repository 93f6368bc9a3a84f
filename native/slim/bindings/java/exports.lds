VERS_1.0 {
  global: Java_*; TfLite*;
  local: *;
};
