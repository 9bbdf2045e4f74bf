"""Lines of Markdown within a budget of bytes, since a forge refuses a comment that is too long."""

from collections.abc import Iterable, Sequence


class Page:
    """A page of limited size. Text that does not fit is left out completely, and never cut in the middle."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.lines: list[str] = []

    def fits(self, lines: Iterable[str]) -> bool:
        """Whether there is room for all of them."""
        return _size(lines) <= self.room

    def add(self, *lines: str, always: bool = False) -> bool:
        """Add all of the lines or none, and say which."""
        if not always and not self.fits(lines):
            return False
        self.room -= _size(lines)
        self.lines += lines
        return True

    def section(self, title: str | None, items: Sequence[str], most: int, share: float = 0.3) -> None:
        """A list that takes at most a share of the room that is left, and counts what it leaves out."""
        if not items or (title and not self.add(f"**{title}**\n")):
            return
        floor = self.room * (1 - share)
        shown = 0
        while shown < min(most, len(items)) and self.room > floor and self.add(f"- {items[shown]}"):
            shown += 1
        if shown < len(items):
            self.add(f"- … and {len(items) - shown:,} more")
        self.add("", always=True)

    def text(self) -> str:
        """The whole page."""
        return "\n".join(self.lines).rstrip() + "\n"


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
