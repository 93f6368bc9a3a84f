"""Unattended builds of many products, into a store."""
