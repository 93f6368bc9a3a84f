<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tflite-builder nightly">
  <testsuite name="hub" tests="1" failures="0" errors="0" skipped="0" time="54.7" timestamp="2026-12-26T10:55:33">
    <testcase classname="hub" name="jar linux-aarch64" time="54.7">
    </testcase>
  </testsuite>
  <testsuite name="porch" tests="1" failures="0" errors="0" skipped="0" time="19.8" timestamp="2026-12-26T10:55:33">
    <testcase classname="porch" name="wheel linux-aarch64 3.11" time="19.8">
    </testcase>
  </testsuite>
</testsuites>
