"""A triage bot for "cannot build on Windows" issues."""
