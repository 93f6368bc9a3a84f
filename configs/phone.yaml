# yaml-language-server: $schema=../docs/recipe.schema.json
# Needs the Android NDK: pass --accept-android-licenses or --ndk, or build it with --only jar.
extends: base.yaml
name: phone
version: 2.0.0
artifacts:
  aar:
    archs: [arm64-v8a, armeabi-v7a, x86_64, x86]
    maven: {group: com.example}
  jar: {archs: x86_64}  # for the app's unit tests on the host
