"""Puts proved artifacts where users find them, with their manifest, report and SBOM."""
