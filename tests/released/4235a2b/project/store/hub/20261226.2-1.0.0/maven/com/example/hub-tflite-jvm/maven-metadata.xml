<?xml version="1.0" encoding="UTF-8"?>
<metadata>
  <groupId>com.example</groupId>
  <artifactId>hub-tflite-jvm</artifactId>
  <versioning>
    <latest>20261226.2-1.0.0</latest>
    <release>20261226.2-1.0.0</release>
    <versions>
      <version>20261226.2-1.0.0</version>
    </versions>
  </versioning>
</metadata>
