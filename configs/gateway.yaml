# yaml-language-server: $schema=../docs/recipe.schema.json
# A C service on Arm boards, and the JVM back end that checks its results.
extends: base.yaml
name: gateway
version: 0.9.0
artifacts:
  c_library: {archs: aarch64, max_size: 700kB}
  jar: {archs: x86_64, maven: {group: com.example}}
