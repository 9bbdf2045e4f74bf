"""What keeps each tree's processes to that tree's code. docs/base.md describes it for users."""
