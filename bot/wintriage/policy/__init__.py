"""What to do about a diagnosis: the repository's config, commands, and the planner."""

from wintriage.policy.config import CONFIG_PATH, DEFAULT_CONFIG, Config
from wintriage.policy.proposal import Proposal, propose

__all__ = ["CONFIG_PATH", "DEFAULT_CONFIG", "Config", "Proposal", "propose"]
