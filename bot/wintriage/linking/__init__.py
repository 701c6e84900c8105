"""Each repository's thread index: kept in the database, and current with GitHub."""

from wintriage.linking.linker import Linker
from wintriage.linking.sync import SyncProgress

__all__ = ["Linker", "SyncProgress"]
