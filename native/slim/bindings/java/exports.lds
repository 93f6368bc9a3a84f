VERS_1.0 {
  global: JNI_OnLoad*; Java_*; TfLite*;
  local: *;
};
