
# tflite-builder adds this in place of the function that would run TensorFlow's Python on the host.
def generate_flex_kernel_header(**_arguments):
    return struct(include_path = "flex_ops", header = "flex_ops/ops_to_register.h")
