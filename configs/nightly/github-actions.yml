# Copy to .github/workflows/nightly.yml in the repository that holds your recipes.
# It expects them in recipes/, and tflite-builder in requirements.txt.
name: Nightly runtimes

on:
  workflow_dispatch:
  schedule:
    - cron: "17 2 * * *"

concurrency: nightly-runtimes

permissions:
  contents: read

jobs:
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    env:
      # Both are optional. With neither, each night builds the image and compiles from nothing.
      TFLITE_BUILDER_IMAGE_REPOSITORY: ${{ vars.TFLITE_BUILDER_IMAGE_REPOSITORY }}
      TFLITE_BUILDER_REMOTE_CACHE: ${{ secrets.TFLITE_BUILDER_REMOTE_CACHE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install --requirement requirements.txt
      - name: Make room for the image
        run: sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /usr/local/lib/android

      # GitHub evicts caches. A store that must last belongs on a disk or bucket of your own.
      - uses: actions/cache/restore@v4
        with:
          path: store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: store-
      - run: tflite-builder nightly recipes --out store --keep 14 --timeout 1h --total-timeout 4h
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: store
          key: store-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: store
          path: store
