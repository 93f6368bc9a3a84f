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

# An AAR with `api: split` depends on the tensorflow-lite-api of its own release, from Maven Central.
# Later releases have none.
api_versions: {"2.12": 2.12.0, "2.13": 2.13.0, "2.14": 2.14.0, "2.15": 2.15.0, "2.16": 2.16.1}
