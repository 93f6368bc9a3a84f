"""An AAR replaces org.tensorflow:tensorflow-lite in an Android app."""
