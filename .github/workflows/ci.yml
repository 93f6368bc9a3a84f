name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # one test installs from this clone
      - name: Make room for the image
        run: sudo rm -rf /usr/share/dotnet /usr/local/.ghcup /usr/local/lib/android
      - run: .ci/run
