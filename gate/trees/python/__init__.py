"""Python installs a project outside its tree, so it needs an overlay, an import hook, and a check of both."""
