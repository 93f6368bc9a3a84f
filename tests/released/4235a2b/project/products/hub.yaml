name: hub
version: 1.0.0
models: [../models/tanh.tflite, ../models/logistic.tflite]
artifacts:
  jar: {maven: {group: com.example}}
runtime: {xnnpack: false}
