"""Turns verdicts into text. It does no I/O, and is safe for names that come from an untrusted pull request."""
