"""Go."""

from gate.init.files import Files
from gate.init.recipe import Ecosystem, Given, Recipe, seconds_per_case

# Without -trimpath, a package's folder is part of its key in the build cache, and the two sides would share nothing.
_TEST = "go test -trimpath -vet=off -run '^$'"


def _recipe(files: Files, given: Given) -> Recipe:
    module = files.from_root(files.nearest("go.mod") or files.folder / "go.mod")
    inputs = {"go-version-file": module} | ({"cache-dependency-path": module} if module != "go.mod" else {})
    steps = [{"uses": "actions/setup-go@v6", "with": inputs}]
    count = sum(files.matches(r"(?m)^func Benchmark|\bb\.Run\(", "*_test.go").values())
    if not given.allows("go") or not (count or given.harness):
        return Recipe(setup="go build ./...", steps=steps)
    command = f"{_TEST} -bench . -benchmem -benchtime {seconds_per_case(count):g}s ./..."
    # A command of the user's own may lack -trimpath, and could not use what was built with it.
    setup = "go test -run '^$' ./..." if given.command else f"{_TEST} ./..."
    return Recipe("go", command, setup=setup, steps=steps)


ECOSYSTEM = Ecosystem(("go",), lambda files: files.has("go.mod"), _recipe)
