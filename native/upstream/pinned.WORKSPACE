# This replaces a 2.14 tree's WORKSPACE, so that the image's dependencies serve in place of downloads.
workspace(name = "org_tensorflow")

load("//tflite_builder/pinned:repositories.bzl", "pinned_repositories")

pinned_repositories()

# The tree's own rules for these find no such hardware, and need no network.
load("//third_party/gpus:cuda_configure.bzl", "cuda_configure")
load("//third_party/gpus:rocm_configure.bzl", "rocm_configure")
load("//third_party/tensorrt:tensorrt_configure.bzl", "tensorrt_configure")
load("//tensorflow/tools/toolchains/remote:configure.bzl", "remote_execution_configure")

cuda_configure(name = "local_config_cuda")

rocm_configure(name = "local_config_rocm")

tensorrt_configure(name = "local_config_tensorrt")

remote_execution_configure(name = "local_config_remote_execution")
