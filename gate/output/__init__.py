"""A verdict in, text out. Pure, and safe for names that came from a stranger's pull request."""
