release: wintriage migrate
web: wintriage serve --host 0.0.0.0
worker: wintriage worker
