"""The GitHub Action: one task in one job, which remembers nothing of earlier jobs."""

from wintriage.action.main import run_job

__all__ = ["run_job"]
