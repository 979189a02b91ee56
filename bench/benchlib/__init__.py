"""Builds, races and times fuzzing engines on real libraries."""
