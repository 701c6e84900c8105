"""Lets `python -m wintriage` stand in for the installed command."""

from wintriage.cli import main

main()
