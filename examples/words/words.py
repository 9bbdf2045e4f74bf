"""The project behind the README's comment. verdict.json is of a change that added `.strip()` to `tidy`."""

from collections import Counter


def tidy(word):
    return word.lower().strip(".,")


def most_common(text):
    return Counter(tidy(word) for word in text.split()).most_common(10)
