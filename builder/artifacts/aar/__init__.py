"""The AAR: a replacement for org.tensorflow:tensorflow-lite in an Android app."""
