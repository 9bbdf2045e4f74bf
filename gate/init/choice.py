"""Chooses the recipe for a project. What the user has said comes before any guess."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

from gate.harnesses import known
from gate.init.ecosystems import cargo, cmake, go, jvm, node, python, standalone
from gate.init.files import Files
from gate.init.recipe import Ecosystem, Given, Recipe

# Projects of any language keep a package.json or a requirements.txt for their tools, so those come last.
_ECOSYSTEMS = (go.ECOSYSTEM, cargo.ECOSYSTEM, jvm.ECOSYSTEM, cmake.ECOSYSTEM, python.ECOSYSTEM, node.ECOSYSTEM)
_RESULTS_FLAG = re.compile(r"-(?:json|out|outputJson|outputFile|rff)[ =]([\w./-]+\.json)\b")


def project_folder(files: Files) -> Path:
    """The nearest folder that is the top of a project, or else the given one."""
    return next((up for up in files.upwards() if _of_folder(replace(files, folder=up))), files.folder)


def choose(files: Files, given: Given) -> Recipe:
    """Its command is None if there are no benchmarks to be found."""
    if given.command and not given.harness and (guess := known.guess(given.command, files.folder)):
        given = replace(given, harness=guess.name)
    recipe = standalone.completed(_of_ecosystem(files, given), given)
    if given.setup is not None:
        recipe = replace(recipe, setup=given.setup or None)
    if given.timed:
        return replace(recipe, harness=None, command=None, results=(), timed=given.timed)
    if given.command:
        return replace(recipe, harness=given.harness, command=given.command, results=_results(given, recipe))
    return recipe if recipe.command else replace(recipe, results=_results(given, recipe))


def _of_folder(files: Files) -> list[Ecosystem]:
    return [each for each in _ECOSYSTEMS if each.is_project(files)]


def _of_ecosystem(files: Files, given: Given) -> Recipe:
    """The recipe of the harness's ecosystem; else of the first that finds benchmarks; else of the first."""
    ecosystems = [each for each in _ECOSYSTEMS if given.harness in each.harnesses] or _of_folder(files)
    recipes = [each.recipe(files, given) for each in ecosystems]
    # Python code needs no project file to run.
    loose = [] if python.ECOSYSTEM in ecosystems or given.commands else [python.ECOSYSTEM]
    with_benchmarks = (
        recipe for recipe in chain(recipes, (each.recipe(files, given) for each in loose)) if recipe.command
    )
    return next(with_benchmarks, recipes[0] if recipes else Recipe())


def _results(given: Given, recipe: Recipe) -> list[str]:
    """The results file of a command that is not the recipe's own."""
    command = given.command or ""
    if given.results is None:
        return _RESULTS_FLAG.findall(command)[:1]
    # A harness that only prints was redirected into the file that the user showed.
    only_prints = given.harness in standalone.ONLY_PRINTING or (
        recipe.harness and recipe.command and not recipe.results
    )
    return [] if given.sample and only_prints and given.results not in command else [given.results]
