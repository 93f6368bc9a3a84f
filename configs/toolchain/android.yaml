# What the Android image adds to the toolchain image.

licence: https://developer.android.com/studio/terms
api_levels: [21, 35]
slim_ndk: r27c

# SHA-1 is the only digest that Google publishes.
ndks:
  r21e:
    url: https://dl.google.com/android/repository/android-ndk-r21e-linux-x86_64.zip
    sha1: c3ebc83c96a4d7f539bd72c241b2be9dcd29bda9
  r25b:
    url: https://dl.google.com/android/repository/android-ndk-r25b-linux.zip
    sha1: e27dcb9c8bcaa77b78ff68c3f23abcf6867959eb
  r27c:
    url: https://dl.google.com/android/repository/android-ndk-r27c-linux.zip
    sha1: 090e8083a715fdb1a3e402d0763c388abb03fb4e

# An AAR with `api: split` depends on this artifact, which is on Maven Central.
api_artifact: {group: org.tensorflow, artifact: tensorflow-lite-api, version: 2.14.0}
