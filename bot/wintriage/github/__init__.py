"""Everything that reads from or writes to GitHub. Start at `connector.Connector`.

Import from the modules: this file imports nothing, so that reading an export does not pay for
loading PyGithub.
"""
