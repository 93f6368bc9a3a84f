# What needs TensorFlow's own downloads: a Flex AAR and a wheel, from a release tag.
name: Upstream

on:
  workflow_dispatch:
  schedule:
    - cron: "43 2 1 * *"

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: flex
            models: models/bert_tiny_flex.tflite
            artifacts: "{aar: {archs: arm64-v8a}}"
          - name: wheel
            models: configs/models/*.tflite
            artifacts: "{wheel: {archs: aarch64, python: 3.11}}"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Make room for the images
        run: sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /usr/local/lib/android
      - run: pip install '.[tensorflow]'
      - run: python scripts/make_benchmark_models.py models

      - name: Write the recipe
        run: |
          cat > release.yaml <<'RECIPE'
          name: ${{ matrix.name }}
          models: ${{ matrix.models }}
          artifacts: ${{ matrix.artifacts }}
          runtime: {flex: true}
          source: {git: "https://github.com/tensorflow/tensorflow", ref: v2.16.1}
          RECIPE
      - run: tflite-builder build release.yaml --accept-android-licenses

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/
