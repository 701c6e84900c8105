"""What the bot would have made of each past issue, knowing only what came before it."""

from wintriage.replay.answers import Answer, answer
from wintriage.replay.walk import Replayed, replay

__all__ = ["Answer", "Replayed", "answer", "replay"]
