"""The comment through a real GFM renderer, and the terminal table."""

from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

import gate
from gate.judge import Context, accept
from gate.model.profile import Function, Profile
from gate.model.rounds import CaseId
from gate.output.markdown import comment
from gate.output.numbers import number, sparkline
from gate.output.terminal import table
from tests.support import ONEFLOW, check, run, steady

OURS = {"h3", "p", "ul", "li", "code", "br", "strong", "details", "summary", "pre"}
OURS |= {"table", "thead", "tbody", "tr", "th", "td"}
HOSTILE = ["a|b", "a\\|b", "`x` ``y``", "<img src=x>", "</details><h1>", "@octocat", "#12", "[x](http://e.invalid)"]
HOSTILE += ["www.e.invalid", "a\n# b", "::error::x", "*a* _b_ ~~c~~", "it's `'@octocat'`", "<!--", "&lt;", "\x1b[31m"]


class Page(HTMLParser):
    """The tags of a rendered comment, its code spans, the text outside them, and how many cells each row has."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.code, self.text, self.cells, self.in_code = set(), [], "", [], False
        self.feed(cmarkgfm.github_flavored_markdown_to_html(markdown, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, _):
        self.tags.add(tag)
        self.in_code |= tag == "code"
        if tag == "tr":
            self.cells.append(0)
        elif tag in ("td", "th"):
            self.cells[-1] += 1

    def handle_endtag(self, tag):
        self.in_code &= tag != "code"

    def handle_data(self, data):
        if self.in_code:
            self.code.append(data)
        else:
            self.text += data


def everywhere(text):
    """A verdict with the text in every place that a pull request controls."""
    top = {"suite": text, "machine": text, "commit": text, "skipped": [text], "warnings": [text]}
    case = {"value": 200, "better": "lower", "reference": {"name": text, "value": 1}}
    now = run({text: case, "failed": {"error": text}}, text, **top)
    return check(
        now, steady({text: 100}, unit=text, **top), cases={text: {"min_relative_speed": 1, "min_change": "4%"}}
    )


def in_the_context(text):
    """A verdict with the text in what the measuring reports, and in a paragraph on many cases."""
    names = [f"{text}{number}" for number in range(5)]
    profile = Profile((Function(text, None, None, 0.1, caller=Function(text, text, 1, 0.1)),), note=text)
    context = Context(
        command=text,
        problems=(text,),
        base_commit=text,
        base_failure=text,
        needs_person=(text,),
        shared_dependencies=(text,),
        edited_benchmarks=(text,),
        profiles={CaseId(None, names[0], None): profile},
    )
    now = run(dict.fromkeys([*names, f"{text}new"], 200), toolchain=f"{text}2")
    return gate.check(now, steady(dict.fromkeys([*names, f"{text}old"], 100), toolchain=text), context=context)


def assert_no_markup(verdict):
    page = Page(comment(verdict))
    assert page.tags <= OURS
    assert not any(active in page.text for active in ("@", "#", "://", "www."))
    return page


def assert_only_text(text):
    assert_no_markup(in_the_context(text))
    page = assert_no_markup(everywhere(text))
    assert len(page.cells) == 3
    return page


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(name):
    page = assert_only_text(name)
    assert page.code.count(name) >= 2 or not name.isprintable() or name.startswith("::")


@given(st.lists(st.sampled_from([*HOSTILE, *"`'\\|( ).:"]), min_size=1, max_size=5).map("".join).filter(str.strip))
def test_any_mixture_stays_text(name):
    assert_only_text(name)


def test_a_log_cannot_leave_its_code_block():
    data = gate.read(ONEFLOW / "2022-03-run2.txt").to_dict()
    data["log"] += [{"text": "```"}, {"text": "<h1>@octocat</h1>"}]
    page = Page(comment(check(gate.Run.from_dict(data))))
    assert page.tags <= OURS
    assert "@octocat" not in page.text


def test_the_comment_opens_with_the_verdict_the_commit_and_what_blocks():
    verdict = check(run({"fine": 100, "slow": 150}, commit="abcdef0123"), steady({"fine": 100, "slow": 100}))
    lines = comment(verdict, commit_url="https://forge.invalid/c", run_url="https://forge.invalid/r").split("\n\n")
    assert lines[0] == "### ❌ Too slow: 1 of 2 cases blocks the merge"
    assert lines[1] == "**What to do:** Make it faster or, if this is intended, add the label `accept-slowdown`."
    assert lines[2] == "Measured: [`abcdef0`](https://forge.invalid/c) · [see the run](https://forge.invalid/r)"
    for fact in "`slow`", "▁█", "It is 150 ms", "slower than the baseline of", "usual spread":
        assert fact in lines[3]


def test_an_accepted_miss_gives_the_line_to_change():
    limits = gate.Thresholds.from_yaml("cases:\n  a:\n    max: 20ms\n")
    text = comment(accept(gate.check(run({"a": 25}), (), limits), None))
    assert "Change `thresholds.yaml:3` to `max: 25 ms` or looser" in text
    assert "❌" not in text


@pytest.mark.parametrize("slow", [3, 3000])
def test_3000_cases_fit_lead_with_what_blocks_and_count_the_rest(slow):
    values = {f"{'naïve/' * 12}{i}": 30 if i >= 3000 - slow else 10 for i in range(3000)}
    text = comment(check(run(values), cases={"*": {"max": "20ms"}}))
    assert len(text.encode()) < 65_536
    rows = [line for line in text.splitlines() if line.startswith(("| ❌", "| ✔️"))]
    assert rows[0].startswith("| ❌")
    assert f"{3000 - len(rows):,} more cases did not fit here" in text
    assert text.endswith("</details>\n")


@pytest.mark.parametrize("name", ["\x1b[2J", "a\n::error::x", "::stop-commands::x", "##[error]x"])
def test_a_name_is_no_command_in_a_terminal_or_a_log(name):
    text = table(everywhere(name)) + table(in_the_context(name))
    assert "\x1b" not in text
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


@pytest.mark.parametrize(
    ("value", "text"), [(128.435, "128.4"), (0.000123456, "0.0001235"), (1234567, "1,235,000"), (0, "0"), (100, "100")]
)
def test_numbers_have_four_significant_digits(value, text):
    assert number(value) == text


def test_a_sparkline_does_not_stretch_noise():
    assert (sparkline([100, 100.4, 100.2]), sparkline([100, 100, 150]), sparkline([0, 0])) == ("▁▁▁", "▁▁█", "▁▁")
