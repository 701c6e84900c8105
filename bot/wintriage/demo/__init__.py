"""The real listener and worker on the sandbox GitHub, with sample reports written by a model."""
