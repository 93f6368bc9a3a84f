name: defaults
models: models/chime.tflite
artifacts: [wheel, aar, jar, c_library]
