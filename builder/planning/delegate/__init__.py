"""Decides which files of our XNNPACK delegate a runtime holds."""
