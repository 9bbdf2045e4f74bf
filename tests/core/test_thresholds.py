"""thresholds.yaml: what it means, what it refuses, and its schema."""

import fnmatch
import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import gate
from gate import GateError, Thresholds
from gate.thresholds import loosened
from gate.thresholds.index import NameIndex
from gate.thresholds.reading import READING_KEYS
from gate.thresholds.rules import matches
from gate.thresholds.values import ENTRY_KEYS, METRIC_KEYS, TOP_KEYS
from tests.support import ONEFLOW, ROOT, check, run, statuses

SCHEMA = json.loads((ROOT / "gate/thresholds/schema.json").read_text("utf-8"))


def test_an_empty_file_has_the_defaults():
    settings = Thresholds.from_yaml("# nothing\n")
    assert (settings.false_alarms, settings.rule("a").min_change) == (0.02, 0.03)


def test_every_matching_entry_applies_and_the_later_wins():
    text = 'cases:\n  "io/read": {min_change: 5%, max: 2s}\n  "io/*": {min_change: 10%}\n  "*d": {advisory: yes}\n'
    rule = Thresholds.from_yaml(text).rule("io/read")
    assert (rule.min_change, rule.min_change_entry, rule.advisory, str(rule.limits[0])) == (0.1, "io/*", True, "2 s")


@pytest.mark.parametrize("name", ["f(x=[1, 2])", "a?b", "no", "1.10", "null ", "k: v # c"])
def test_any_name_can_be_named(name):
    settings = Thresholds.from_yaml(f"cases:\n  {json.dumps(name)}: {{ignore: true}}\n")
    assert settings.rule(name).ignore
    assert not settings.rule("axb").ignore


@given(st.text("ab*", max_size=7), st.text("ab", max_size=7))
def test_a_star_matches_as_in_a_shell(pattern, text):
    assert matches(pattern, text) == fnmatch.fnmatchcase(text, pattern)


def test_an_entry_can_be_confined_to_a_suite_or_a_machine():
    settings = Thresholds.from_dict({"cases": {"a": [{"suite": "s", "max": "1s"}, {"machine": "Xeon*", "max": "2s"}]}})
    places = [("s", "M1"), ("t", "Xeon 8"), ("t", "M1")]
    assert [[str(limit) for limit in settings.rule("a", None, *p).limits] for p in places] == [["1 s"], ["2 s"], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("min_change: 0.7", r"yaml:1: .*ambiguous; write 0.7% or 70%"),
        ("\nfalse_alarm: 1%", r"yaml:2: unknown key 'false_alarm'; the nearest valid key is 'false_alarms'"),
        ("cases:\n  a:\n    maks: 1s", r"yaml:3: .*nearest valid key is 'max'"),
        ("cases:\n  a: {}\n  a: {}", r"yaml:3: 'a' is given twice, first on line 2"),
        ("max: 1s", "belong under 'cases:'"),
        ("false_alarms: 0%", "must lie between"),
        ("cases:\n  a: {max: -1s}", "no sign or comma"),
        ("cases:\n  a: {better: up}", "lower or higher"),
        ("cases:\n  *a: {}", "double quotes"),
        ("cases:\n\ta: {}", r"yaml:2: not valid YAML"),
        ("```yaml\nadvisory: true\n```", "yaml:1: .*Markdown fence"),
        ("min_change: 1%\nadvisory:\xa0true\ncases:", "yaml:2: .*no-break space"),
        ("- a", "key: value"),
        ("pattern: '(?P<name>x'", "not a regular expression"),
        ("pattern: '(?P<name>x)'", "no group called value"),
        ("advisory: true\n---\nadvisory: false", "second YAML document"),
        ("cases: " + "[" * 100_000, "nest"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(GateError, match=message):
        Thresholds.from_yaml(text)


def test_aliases_work_and_cannot_blow_up():
    shared = Thresholds.from_yaml("cases:\n  a: &noisy {min_change: 9%}\n  b: {<<: *noisy, advisory: true}\n")
    assert shared.rule("b").min_change == 0.09
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60))
    with pytest.raises(GateError, match="aliases expanded"):
        Thresholds.from_yaml(bomb)


@given(st.lists(st.sampled_from([*TOP_KEYS, *ENTRY_KEYS, ": ", "\n", "  ", "- ", "3%", "1s", "{", "}", "*a", "&a "])))
def test_any_text_gives_settings_or_a_message_with_the_file(pieces):
    try:
        settings = Thresholds.from_yaml("".join(pieces))
    except GateError as error:
        assert str(error).startswith("thresholds.yaml")
    else:
        assert settings.rule("a").min_change >= 0


def test_the_schema_has_the_keys_of_the_code():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"].keys() == (TOP_KEYS | READING_KEYS).keys()
    assert SCHEMA["$defs"]["entry"]["properties"].keys() == ENTRY_KEYS.keys()
    assert SCHEMA["$defs"]["metric"]["properties"].keys() == METRIC_KEYS.keys()


@pytest.mark.parametrize("path", [ROOT / "thresholds.yaml", *sorted(ONEFLOW.glob("*.yaml"))], ids=lambda p: p.name)
def test_the_schema_and_the_code_accept_real_files(path):
    text = path.read_text("utf-8")
    jsonschema.validate(yaml.safe_load(text), SCHEMA)
    assert Thresholds.from_yaml(text).entries


@pytest.mark.parametrize("data", [{"min_change": 0.7}, {"cases": {"a": {"maks": 1}}}, {"cases": {"a": {"max": "x"}}}])
def test_the_schema_and_the_code_refuse_the_same(data):
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(data)
    with pytest.raises(GateError):
        Thresholds.from_dict(data)


@pytest.mark.parametrize(
    ("new", "changes"),
    [
        ({"cases": {"a": {"max": "1200µs"}}}, ["max went from 1 ms to 1200 µs for 'a'"]),
        ({"cases": {"a": {"max": "1000µs"}}}, []),
        ({"cases": {"a": {"max": "0.5ms"}}, "min_change": "1%", "false_alarms": "5%"}, []),
        ({}, ["max of 1 ms was removed for 'a'"]),
        ({"cases": {"a": {"max": "1ms"}}, "false_alarms": "0.1%"}, ["false_alarms went from 2% to 0.1%"]),
        ({"cases": {"a": {"max": "1ms"}}, "min_change": "9%"}, ["min_change went from 3% to 9%"]),
        ({"cases": {"a": {"max": "1ms"}, "*": {"ignore": True}}}, ["ignore was switched on for 'a' and 1 more"]),
        ({"cases": {"a": {"max": "1ms"}, "b": {"better": "higher"}}}, ["better went from lower to higher for 'b'"]),
    ],
)
def test_what_was_loosened_is_listed(new, changes):
    old = Thresholds.from_dict({"cases": {"a": {"max": "1ms"}}})
    assert list(loosened(old, Thresholds.from_dict(new), [run({"a": 1, "b": 1})])) == changes


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ({"strict": True}, {}, ["strict was switched off"]),
        ({}, {"strict": True}, []),
        ({}, {"statistic": "min"}, ["statistic changed"]),
        ({}, {"min_change": "5ms"}, ["min_change went from 3% to 5 ms"]),
        ({"min_change": "5ms"}, {"min_change": "5000µs"}, []),
        ({"min_change": "5ms"}, {"min_change": ["1%", "5ms"]}, ["min_change went from 5 ms to 1% and 5 ms"]),
    ],
)
def test_strict_the_statistic_and_amounts_can_loosen_too(old, new, changes):
    assert list(loosened(Thresholds.from_dict(old), Thresholds.from_dict(new), [run({"a": 1})])) == changes


@pytest.mark.parametrize(
    ("min_change", "unit", "share"),
    [
        ("10%", "ms", 0.1),
        ("500µs", "ms", 0.005),
        (["3%", "0.5ms"], "ms", 0.03),
        (["3%", "50ms"], "ms", 0.5),
        ("20 ops/s", "ops/s", 0.25),
        ("100 ops/s", "ops/s", float("inf")),
        ("50ms", "bytes", 0.03),
    ],
)
def test_min_change_as_a_share_of_a_base_of_100(min_change, unit, share):
    jsonschema.validate({"min_change": min_change}, SCHEMA)
    rule = Thresholds.from_dict({"min_change": min_change}).rule("a")
    assert rule.min_share(run({"a": 1}, unit).cases[0], 100) == pytest.approx(share)


def test_an_entrys_share_replaces_the_files_amount():
    rule = Thresholds.from_dict({"min_change": "50ms", "cases": {"a": {"min_change": "1%"}}}).rule("a")
    assert rule.min_share(run({"a": 1}).cases[0], 100) == 0.01


def test_an_entrys_amount_must_fit_its_case():
    with pytest.raises(GateError, match=r"yaml:2: 'min_change: 5 MiB' does not fit 'a', which is measured in 'ms'"):
        gate.check(run({"a": 1}), (), Thresholds.from_yaml("cases:\n  a: {min_change: 5MiB}"))


def test_a_limit_on_a_rate_holds_a_time():
    verdict = check(run({"fast": 150, "slow": 160}), cases={"*": {"min": "6.36 iter/sec"}})
    assert [case.blocks for case in verdict.cases] == [False, True]


def test_entries_apply_under_a_cases_and_a_machines_former_name():
    now = run(
        {"pkg.BenchmarkPut": {"value": 2, "former_names": ["BenchmarkPut"]}}, machine="M1, Linux", former_machine="M1"
    )
    verdict = check(now, cases={"BenchmarkPut": {"machine": "M1", "max": "1ms"}})
    assert statuses(verdict) == {"pkg.BenchmarkPut": "over-limit"}


@given(st.lists(st.text("ab*", max_size=5), max_size=8), st.text("ab", max_size=6))
def test_the_index_finds_what_trying_every_entry_finds(patterns, name):
    assert NameIndex(patterns).find(name) == [i for i, pattern in enumerate(patterns) if matches(pattern, name)]


@pytest.mark.parametrize("pattern", ["group {}/*", "*/case {}", "*a long piece that all share*case {} *"])
def test_among_1000_wildcards_a_case_is_tried_against_few(monkeypatch, pattern):
    tried = []
    monkeypatch.setattr("gate.thresholds.index.matches", lambda *pair: tried.append(pair))
    NameIndex([pattern.format(number) for number in range(1000)]).find("group 7/case 7 a long piece that all share")
    assert len(tried) == 1


def test_an_anchor_may_be_defined_again_and_cannot_hold_itself():
    text = "cases:\n  a: &x {min_change: 1%}\n  b: &x {min_change: 2%}\n  c: *x\n"
    assert Thresholds.from_yaml(text).rule("c").min_change == 0.02
    with pytest.raises(GateError, match="nested deeper"):
        Thresholds.from_yaml("cases: &x {a: *x}")


def test_an_entrys_paths_replace_the_files_and_hold_for_its_metrics():
    thresholds = Thresholds.from_yaml("paths: ['src/**', '!**.md']\ncases:\n  a: {paths: lib/a.py}\n")
    assert thresholds.paths == thresholds.rule("b").paths == ("src/**", "!**.md")
    assert thresholds.rule("a").paths == thresholds.rule("a", "memory").paths == ("lib/a.py",)
    assert Thresholds().rule("a").paths is None


@pytest.mark.parametrize("paths", ["[]", "['!docs/**']", "[src/]", "[./src/**]", "[/src]", "[[a]]", "{a: b}", ""])
def test_paths_that_could_match_no_change_are_refused(paths):
    with pytest.raises(GateError, match="'paths'"):
        Thresholds.from_yaml(f"paths: {paths}\n")
