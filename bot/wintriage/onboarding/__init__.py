"""Getting an installation going: what `wintriage setup` and `wintriage check` do."""
