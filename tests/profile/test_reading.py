"""Reading each profiler's format, and finding the project's files and lines."""

import struct
from pathlib import Path

import pytest

from gate.model import Case
from gate.profile.profilers import go, jvm, node, perf, python
from gate.profile.profilers.protocol import Place, Recording
from gate.profile.run import merged
from gate.profile.sources import Sources
from gate.trees import Tree
from tests.sides import save


@pytest.fixture
def sources(origin):
    return Sources(Tree(Path.cwd(), Path.cwd(), None, {}))


def by_names(seconds):
    return {" ".join(place.function for place in stack): spent for stack, spent in seconds.items() if spent}


def test_only_the_projects_files_and_their_installed_copies_are_its_own(sources):
    installed = ".asv/env/lib/site-packages"
    save({"src/kit/a.py": "a", f"{installed}/kit/a.py": "a", "b.py": "ours", f"{installed}/b.py": "theirs"})
    save({"node_modules/x/i.js": "", "../outside.py": ""})
    paths = "src/kit/a.py", f"{installed}/kit/a.py", f"{installed}/b.py", "node_modules/x/i.js", "../outside.py", "<s>"
    assert [sources.find(path) for path in paths] == ["src/kit/a.py", "src/kit/a.py", None, None, None, None]


RUST = """fn other() { fire(1); }

pub fn fire<T>(
    n: T,
) -> u64
{
    let x = 1;

    sort(x)
}
fn next() { sort(2) }
"""


@pytest.mark.parametrize(
    "name", ["kiln::fire", "kiln::fire<std::vector<int> >", "kiln::fire::{{closure}}", "k.fire.func1"]
)
def test_a_functions_lines_are_found_from_one_in_its_body(sources, name):
    save({"lib.rs": RUST})
    assert (sources.definition("lib.rs", name, 9), sources.end("lib.rs", 3)) == (3, 9)


def test_the_line_of_a_call_is_found_only_inside_the_caller(sources):
    save({"lib.rs": RUST})
    assert [sources.call("lib.rs", range(3, 11), name) for name in ("slice::sort", "next")] == [9, None]


def test_cprofile_time_in_a_recursive_library_goes_to_its_callers_by_their_time(sources):
    save({"kit.py": ""})

    def function(name, file, own, total, *calls):
        return {"name": name, "file": file, "first_line": 1, "last_line": 2, "own": own, "total": total, "calls": calls}

    functions = [
        function("snapshot", "kit.py", 1, 7, (2, 6)),
        function("backup", "kit.py", 0, 2, (2, 2)),
        function("deepcopy", "/lib/copy.py", 4, 8, (3, 7)),
        function("_copy_list", "/lib/copy.py", 4, 7, (2, 5)),
    ]
    assert by_names(python.stacks_of(functions, sources, 3000)) == pytest.approx(
        {
            "snapshot": 1,
            "snapshot copy.deepcopy": 3,
            "snapshot copy.deepcopy copy._copy_list": 3,
            "backup copy.deepcopy": 1,
            "backup copy.deepcopy copy._copy_list": 1,
        },
        abs=0.15,
    )


def test_v8_time_in_a_built_in_counts_towards_its_caller(sources):
    save({"kit.js": ""})
    rows = [("(root)", "", [2]), ("", "kit.js", [3, 4]), ("sort", "", []), ("readFileSync", "node:fs", [])]
    nodes = [
        {"id": id_, "callFrame": {"functionName": name}, "file": file, "line": 4, "children": children}
        for id_, (name, file, children) in enumerate(rows, 1)
    ]
    profile = {"nodes": nodes, "samples": [2, 3, 3, 4], "startTime": 0, "endTime": 4e6, "case": "load"}
    found = node.recording_of(profile, sources)
    own = Place("(anonymous)", "kit.js", first_line=4)
    assert (found.seconds[(own,)], found.seconds[(own, Place("readFileSync"))], found.case) == (3, 1, "load")


JFR = """jdk.ExecutionSample {
  startTime = 23:59:59.500
  sampledThread = "main" (javaThreadId = 1)
  state = "STATE_RUNNABLE"
  stackTrace = [
    java.lang.String.format(String, Object[]) line: 4150
    pots.Kiln$Door.<init>(long) line: 8
    pots.ShelfKt.lambda$fill$0() line: 3
    pots.jmh_generated.Kiln_load_jmhTest.load_avgt_jmhStub(InfraControl) line: 190
    ...
  ]
}

jdk.ExecutionSample {
  startTime = 00:00:01.000 (2026-01-02)
  stackTrace = [
    java.lang.Thread.run()
  ]
}
"""


def test_jfr_frames_get_the_files_of_their_classes_but_not_generated_ones(sources):
    save({".gitignore": "target", "target/pots/jmh_generated/Kiln_load_jmhTest.java": ""})
    save({"src/main/java/pots/Kiln.java": "", "src/pots/Shelf.kt": "", "src/other/String.java": ""})
    found = jvm.recording_of(JFR, sources)
    assert next(iter(found.seconds)) == (
        Place("Kiln_load_jmhTest.load_avgt_jmhStub"),
        Place("ShelfKt.lambda$fill$0", "src/pots/Shelf.kt", 3),
        Place("Kiln$Door.<init>", "src/main/java/pots/Kiln.java", 8),
        Place("String.format"),
    )
    assert (found.samples, found.elapsed) == (2, 1.5)


def integer(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + integer(value >> 7)


def message(*fields):
    return b"".join(
        integer(key << 3 | 2) + integer(len(value)) + value
        if isinstance(value, bytes)
        else integer(key << 3) + integer(value)
        for key, value in fields
    )


def test_pprof_gives_inlined_functions_and_files_of_a_trimmed_module(sources):
    save({"sub/go.mod": "module example.com/kiln\n", "sub/kiln.go": ""})
    strings = b"", b"example.com/kiln.Fire", b"example.com/kiln/kiln.go", b"sort.Ints", b"sort/sort.go"
    data = message(
        (2, message((1, 1), (2, integer(3) + integer(30_000_000)))),
        (4, message((1, 1), (4, message((1, 2), (2, 170))), (4, message((1, 1), (2, 14))))),
        (5, message((1, 1), (2, 1), (4, 2), (5, 12))),
        (5, message((1, 2), (2, 3), (4, 4))),
        *((6, text) for text in strings),
        (10, 2_000_000_000),
    )
    stack = Place("kiln.Fire", "sub/kiln.go", 14, 12), Place("sort.Ints", None, 170)
    assert go.recording_of(data, sources) == Recording({stack: 0.03}, 3, 2.0)


PERF = """ 10.000000: 
\tffffffff81000000 do_syscall_64+0x3a ([kernel.kallsyms])
\t           58ca1 write+0x91 (/usr/lib/libc.so.6)
\t            137f _Z4firev+0x3f (/my kit/kiln)
\tffffffffffffffff [unknown] ([unknown])

 10.500000: 
\t           2d1dd [unknown] (/usr/lib/libbenchmark.so)

"""  # noqa: W291


def test_perf_samples_leave_out_the_kernel():
    writing = perf.Frame("write", 0x91, "/usr/lib/libc.so.6"), perf.Frame("_Z4firev", 0x3F, "/my kit/kiln")
    assert perf.samples_of(PERF) == ({writing: 1, (perf.Frame("[unknown]", 0, "/usr/lib/libbenchmark.so"),): 1}, 0.5)


def test_only_the_first_stack_mapping_after_an_exec_is_widened():
    def data(first_range):
        def stack(pid, start=4096, length=4096):
            return struct.pack("IHHIIQQ8s", 10, 0, 40, pid, pid, start, length, b"[stack]")

        records = struct.pack("IHHII", 3, 1 << 13, 16, 7, 7) + stack(8) + stack(7, *first_range) + stack(7)
        return bytearray(bytes(40) + struct.pack("QQ", 56, len(records)) + records)

    perf.forget_mappings_at_exec(mended := data(()))
    assert mended == data((0, 2**56))


def test_inlined_library_code_is_the_projects_unless_it_calls_out():
    fire, push, grow = Place("fire", "lib.rs"), Place("Vec::push"), Place("realloc")
    assert perf.stack_of([[fire, push]]) == (fire,)
    assert perf.stack_of([[fire, push], [grow]]) == (fire, push, grow)


def test_without_lines_a_name_tells_the_projects_native_code():
    ours = ["fire", "kiln::fire", "<kiln::Pot as core::fmt::Debug>::fmt", "criterion::bencher::Bencher<M>::iter"]
    theirs = ["_start", "core::slice::sort", "<criterion::Routine as kiln::Pot>::warm_up"]
    assert [name for name in ours + theirs if perf.is_projects(name, {"core", "criterion"})] == ours


def recording(function, case=None):
    return Recording({(Place("harness"), Place(function, "kit.py")): 1.0, (Place("harness"),): 3.0}, 400, case=case)


@pytest.mark.parametrize(
    ("cases", "kept", "only_the_case"),
    [
        ([None, "sort", "kit > sort big"], {"kit > sort big"}, True),
        ([None, "sort big", "other"], {"sort big"}, True),
        ([None, "other"], {"other"}, False),
        ([None], {"None"}, False),
    ],
)
def test_recordings_of_the_case_itself_win_over_those_of_whole_processes(cases, kept, only_the_case):
    found = merged([recording(str(case), case) for case in cases], Case("kit > sort big"), alone=False)
    assert {stack[-1].function for stack in found.seconds} == kept
    assert (found.samples, found.case is not None) == (100, only_the_case)
