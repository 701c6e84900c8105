"""The web side: a listener that stores deliveries as jobs, run together with a worker."""
