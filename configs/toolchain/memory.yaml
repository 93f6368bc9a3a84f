# Peak anonymous memory per workspace, in MiB. docs/memory.md gives the method.
slim:
  heap: 256  # Bazel's -Xmx
  server_overhead: 224  # what its JVM holds beyond the heap
  compile: 330
  link: 130
