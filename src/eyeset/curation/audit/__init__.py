"""Measure each sample once into columns, judge the columns with a suite, and report."""

from eyeset.curation.audit.step import Audit

__all__ = ["Audit"]
