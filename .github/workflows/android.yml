# What needs Google's downloads: the example AAR with the real NDK, and its models on an emulator.
name: Android

on:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  aar:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .

      - name: Make room for the images, and let the emulator use KVM
        run: |
          sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /usr/local/lib/android/sdk/ndk
          sudo chmod 666 /dev/kvm

      - name: Build for all four ABIs
        run: tflite-builder build configs/phone.yaml --only aar --accept-android-licenses

      - name: Run the models on an emulator
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: 30
          arch: x86_64
          script: >-
            tflite-builder verify dist/phone/2.0.0/phone-2.0.0.aar --model 'configs/models/*.tflite'
            --accept-android-licenses --json > verify.json

      - name: Require that they really ran
        run: |
          jq .checks verify.json
          jq --exit-status \
            '[.checks[] | select(.status == "passed" and (.name | test("^outputs of .*Android, x86_64")))] | length == 3' \
            verify.json

      - uses: actions/upload-artifact@v4
        with:
          name: phone
          path: dist/
