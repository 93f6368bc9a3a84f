# The kernels ignore an activation that is not a kind of ReLU.
CONV_3D:
  - T, T, T? -> T; T = float32; rank <= 5; fused_activation_function@4 = 0|1|2|3
CONV_3D_TRANSPOSE:
  - int32, T, T, T? -> T; T = float32; rank <= 5; fused_activation_function@4 = 0|1|2|3
