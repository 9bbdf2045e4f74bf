"""GitHub's path filters."""

import pytest

from gate.affected.filters import selects


@pytest.mark.parametrize(
    ("filters", "inside", "outside"),
    [
        (["*"], ["main.c"], ["src/main.c"]),
        (["*.tsx?"], ["view.ts", "view.tsx"], ["view.tsxx", "ui/view.ts"]),
        (["**.c"], ["a.c", "src/deep/a.c"], ["a.cc"]),
        (["src/*"], ["src/a"], ["src/deep/a", "lib/src/a"]),
        (["src/**/*.c"], ["src/a.c", "src/deep/er/a.c"], ["src/a.h"]),
        (["**/core/**"], ["core/a", "lib/core/deep/a"], ["hardcore/a"]),
        (["v[0-9]+/*"], ["v1/a", "v12/a"], ["v/a", "vx/a"]),
        ([r"a\*b"], ["a*b"], ["axb"]),
        (["**", "!**.md", "spec.md"], ["a.c", "spec.md", "odd\nname"], ["README.md", "docs/a.md"]),
        (["c++/**", "pages/[id]/**", "src", "[z-a]"], ["c++/a", "pages/[id]/a", "src/a", "[z-a]"], ["srcs/a"]),
    ],
)
def test_the_last_filter_that_matches_decides(filters, inside, outside):
    assert [path for path in (*inside, *outside) if selects(filters, path)] == inside


@pytest.mark.parametrize(
    ("filters", "counts"),
    [
        (["deps/zlib/src/**"], True),
        (["**.c"], True),
        (["**", "!**.md"], True),
        (["src/**"], False),
        (["**", "!deps/**"], False),
    ],
)
def test_a_submodule_counts_if_a_file_in_it_could(filters, counts):
    assert selects(filters, "deps/zlib", is_folder=True) is counts
