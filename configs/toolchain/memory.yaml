# Peak anonymous memory per workspace, in MiB, rounded up. docs/memory.md gives the method.
slim:
  heap: 256  # Bazel's -Xmx
  server_overhead: 128  # what its JVM holds beyond the heap
  compile: 400
  link: 96
