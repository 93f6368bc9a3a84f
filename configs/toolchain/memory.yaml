# Peak anonymous memory per workspace, in MiB, rounded up. docs/memory.md gives the method.
slim:
  heap: 256  # This is Bazel's -Xmx.
  server_overhead: 128  # Its JVM holds this much beyond the heap.
  compile: 416
  link: 96
upstream:
  heap: 640
  server_overhead: 224
  compile: 450
  link: 192
# These are not measured. Compiles of TensorFlow's core are reported at 2 to 4 GB.
flex:
  estimate: true
  heap: 2048
  server_overhead: 384
  compile: 2560
  link: 1024
