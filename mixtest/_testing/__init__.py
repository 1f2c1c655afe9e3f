"""Tests: each a statistic, calibrated by a limiting distribution or by simulation."""
