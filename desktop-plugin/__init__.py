"""Lookout's plugin for Hermes Agent. It relays; the lookout program decides."""

from .relay import register

__all__ = ["register"]
