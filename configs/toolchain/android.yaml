# What the Android image adds to the toolchain image.

ndk:
  version: r27c
  url: https://dl.google.com/android/repository/android-ndk-r27c-linux.zip
  sha1: 090e8083a715fdb1a3e402d0763c388abb03fb4e  # the only digest that Google publishes
  licence: https://developer.android.com/studio/terms
  api_levels: [21, 35]

# Debian's prebuilt ruy needs glibc and libstdc++, so Android compiles the same commit.
ruy:
  version: 0.0.0~git20230215.21a85fe
  file: r/ruy/ruy_0.0.0~git20230215.21a85fe.orig.tar.xz
  sha256: 717877afeb179f922724bafb2d26336723589a197825380900d4d706cba9f23c
  keep: [LICENSE, ruy]

# On Maven Central. An AAR with `api: split` depends on it.
api_artifact: {group: org.tensorflow, artifact: tensorflow-lite-api, version: 2.14.0}
