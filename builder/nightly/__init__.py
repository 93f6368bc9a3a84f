"""Unattended builds of many products, into a store that a static web server can serve."""
