"""Every id has a lesson, and each lesson's code does what the lesson says.

The code gets the verdicts that it claims. A claim is a comment on a loop's line: `/* VERDICT */`, `/* VERDICT: ID */`
or `/* [ID] */`. The id is one of the loop's reasons, its decision or a piece of its advice.

The code before and after is also run, and compared as the line `Results: ...` says. All the C is built as one program
under AddressSanitizer, and all the CUDA as another on the runtime's emulation. A whole program runs with each number of
five digits or more divided by 1000. inputs/lessons/driver.h tells how a function is driven.
"""

import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import EXAMPLES, INPUTS, PROGRAM, ROOT, Port, assert_same_output, run

PAGES = sorted((ROOT / "advisors" / "lessons" / "pages").glob("*.md"))
DRIVERS = INPUTS / "lessons"
ID_HEADERS = ["analyses/loops/reasons.h", "advisors/ids.h", "src/front/ids.h", "analyses/directives/ids.h"]
IDS = {name for header in ID_HEADERS for name in re.findall(r'#define LW_\w+ "([a-z-]+)"', (ROOT / header).read_text())}
VERDICT_IDS = {name for header in ID_HEADERS
               for name in re.findall(r'LW_(?:REASON|DECISION|ADVICE)_\w+ "([a-z-]+)"', (ROOT / header).read_text())}
PRELUDE = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
CLAIM = re.compile(r"/\* (parallel|reduction|guarded|serial|unknown)?(?:(?:: |\[)([a-z-]+)\]?)? \*/")
SIGNATURE = re.compile(r"^(?!__global__)(\w[\w *]*?)(\w+)\(([^;{]*)\)\n\{", re.MULTILINE)
CODE_MARK = "/* The lesson's code goes here. */\n"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)


@dataclass
class Side:
    """The code of a lesson's Before or After."""

    lesson: str
    is_after: bool
    language: str
    code: str

    @property
    def key(self):
        return f"{self.lesson.replace('-', '_')}_{'after' if self.is_after else 'before'}"

    @property
    def entry(self):
        """The last function: its result's type, its name, and each parameter's declaration by name."""
        result, name, parameters = SIGNATURE.findall(self.code)[-1]
        declarations = [each.strip() for each in parameters.split(",") if each.strip() != "void"]
        return result.strip(), name, {re.search(r"(\w+)(\[.*\])?$", each)[1]: each for each in declarations}


def sides_of(name, text):
    sections = re.search(r"^## Before$(.*)^## After$(.*)^## When it does not apply\n\n\S", text, re.DOTALL | re.M)
    assert sections, f"{name} lacks one of its three sections"
    blocks = [re.findall(r"```(\w*)\n(.*?)```", section, re.DOTALL) for section in sections.groups()]
    assert all(len(each) == 1 and each[0][0] in ("c", "cuda", "sh") for each in blocks), (
        f"{name} needs one block of c, cuda or sh in each of Before and After")
    return [Side(name, bool(index), *each[0]) for index, each in enumerate(blocks)]


# ---- Gathering all the code into one program ----

def generated_driver(side, other):
    """Calls the function, and shows its result and each array that it may write and that both sides have."""
    result, name, parameters = side.entry
    arrays = {each: "reals" if "double" in declaration else "integers"
              for each, declaration in parameters.items() if re.search(r"[*\[]", declaration)}
    cast = "(void *)" if side.language == "c" else ""
    arguments = [f"{cast}the_{each}" if each in arrays else "0.25" if "double" in declaration else "SIZE"
                 for each, declaration in parameters.items()]
    call = f"{name}({', '.join(arguments)})"
    lines = [f'{"double" if kind == "reals" else "int"} *the_{each} = {kind}("{each}");'
             for each, kind in arrays.items()]
    lines += [f"{call};" if result.endswith("void") or name == "main" else f"show({call});"]
    if side.language == "cuda":
        lines += ["cudaDeviceSynchronize();"]
    lines += [f"show_{kind}(the_{each}, CAPACITY);" for each, kind in arrays.items()
              if each in other.entry[2] and not parameters[each].startswith("const")]
    return "static void drive(void)\n{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def isolated(side, other):
    """The code and its driver, with each name that it defines made unique."""
    code = side.code
    if side.entry[1] == "main":
        code = re.sub(r"(?<![\w.])(\d{2,})000\b", r"\1", code).replace("int main(", "void main(")
    path = DRIVERS / f"{side.lesson}.c"
    driver = path.read_text() if path.exists() else generated_driver(side, other)
    text = f'#line 1 "{side.key}"\n{code}'
    text = driver.replace(CODE_MARK, text) if CODE_MARK in driver else text + driver
    outermost = re.sub(r"\(.*", "(", "\n".join(re.findall(r"^\w.*", text, re.MULTILINE)))
    names = set(re.findall(r"(\w+)(?:[(\[;,]| = | \{)", outermost)) - {"struct", "enum"}
    macros = {"AFTER", *re.findall(r"^#define (\w+)", text, re.MULTILINE)}
    return "".join([f"#define AFTER {int(side.is_after)}\n",
                    *(f"#define {each} {side.key}_{each}\n" for each in sorted(names)),
                    text, *(f"#undef {each}\n" for each in sorted(names | macros))])


def gathered(pairs, language):
    sides = [(side, other) for pair in pairs for side, other in (pair, pair[::-1]) if side.language == language]
    table = "".join(f'{{"{side.key}", {side.key}_drive}},\n' for side, _ in sides)
    return "".join(isolated(*each) for each in sides) + f"const side sides[] = {{\n{table}{{0, 0}}}};\n"


class Workshop:
    """The code of some lessons, built."""

    def __init__(self, folder, pairs):
        self.folder = folder
        cuda = gathered(pairs, "cuda")
        launches = re.sub(r"(\w+)<<<(.*?)>>>\(", r"lw_emulate_kernel(\1, geometry_of(\2), ", cuda)
        (folder / "lessons.c").write_text(
            '#include "driver.h"\nvoid *allocate(size_t size) { return malloc(size); }\n' + gathered(pairs, "c"))
        (folder / "lessons.cu").write_text('#include "driver.h"\n' + cuda)
        (folder / "emulated.cu").write_text('#include "emulation.cuh"\n' + launches)
        self.built = set()

    def make(self, target):
        if target not in self.built:
            run("make", "-C", DRIVERS, f"BUILD={self.folder}", self.folder / target)
            self.built.add(target)
        return self.folder / target

    def results(self, side):
        """What it prints, and the files that it leaves."""
        place = self.folder / side.key
        place.mkdir()
        done = run(self.make("c" if side.language == "c" else "emulated"), side.key, cwd=place,
                   env={"ASAN_OPTIONS": "detect_leaks=0"})
        files = {path.name: path.read_bytes() for path in place.iterdir()}
        assert done.stdout or files, f"{side.key} has no results to compare"
        assert "nan" not in done.stdout
        return done.stdout, files


def runnable_pairs():
    for page in PAGES:
        try:
            yield sides_of(page.stem, page.read_text())
        except AssertionError:
            continue  # its own test says why


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("lessons"), list(runnable_pairs()))


# ---- Running and comparing ----

def results_of_commands(side, folder, builds):
    """Runs the commands beside the examples. The results are the port's, if it is to be built, or else their own."""
    fixtures = DRIVERS / side.lesson
    place = Path(shutil.copytree(fixtures if fixtures.is_dir() else EXAMPLES, folder / side.key))
    printed = ""
    for line in side.code.replace("\\\n", " ").splitlines():
        program, *words = shlex.split(line, comments=True)
        assert program == "loopwright"
        printed += run(PROGRAM, *words, cwd=place, status=2 if line.endswith("# fails") else 0).stdout
    if not builds:
        return printed + "".join(path.read_text() for path in sorted(place.glob("*/kernels/*.cu"))), {}
    [makefile] = place.glob("*-cuda/Makefile")
    return run(Port(makefile.parent, [], []).build(), 24, 3, env={"LW_FORCE": "1"}).stdout, {}


def compare(text, pair, workshop, folder):
    claim = re.search(r"^Results: (the same but for rounding|the same|different)\b", text, re.MULTILINE)
    before, after = (results_of_commands(side, folder, bool(claim)) if side.language == "sh" else workshop.results(side)
                     for side in pair)
    if not claim:
        assert pair[0].language == "sh", "the lesson does not say how the results compare"
        assert before != after, "the change makes no difference"
    elif claim[1] == "different":
        assert "assert(" in (DRIVERS / f"{pair[0].lesson}.c").read_text(), "its driver must check what still holds"
        assert before != after
    elif claim[1] == "the same":
        assert before == after
    else:
        assert_same_output(before[0], after[0], tolerance=1e-12)
        assert before[1] == after[1]


@pytest.mark.parametrize("page", [
    pytest.param(page, id=page.stem, marks=() if "```sh" in page.read_text() else pytest.mark.unsanitized)
    for page in PAGES])
def test_its_code_runs_with_the_results_that_it_states(page, workshop, tmp_path):
    text = page.read_text()
    compare(text, sides_of(page.stem, text), workshop, tmp_path)


@pytest.mark.nvcc
@pytest.mark.unsanitized
def test_nvcc_compiles_the_cuda(workshop):
    assert workshop.make("gpu.o").stat().st_size


SPOILT = [
    ("peeling", "for (int i = 1;", "for (int i = 2;"),
    ("flow-dependence", "x[0] + i * step", "x[0] + i * step + 1e-9"),
    ("use-jacobi", "next[i] = 0.5 *", "next[i] = 0.49 *"),
    ("interchange", "Results: the same.", ""),
    ("shared-memory", "    __syncthreads();\n", ""),
    ("atomics", "atomicAdd(count, ours);", "*count += ours;"),
]


@pytest.mark.unsanitized
def test_a_spoilt_lesson_fails(tmp_path):
    texts = {}
    for name, old, new in SPOILT:
        text = PAGES[0].with_stem(name).read_text()
        assert old in text
        texts[name] = text.replace(old, new)
    pairs = {name: sides_of(name, text) for name, text in texts.items()}
    spoilt = Workshop(tmp_path, pairs.values())
    for target in ("c", "emulated"):
        spoilt.make(target)
    for name, text in texts.items():
        with pytest.raises(AssertionError):
            compare(text, pairs[name], spoilt, tmp_path)
    with pytest.raises(AssertionError, match="one block"):
        sides_of("peeling", texts["peeling"].replace("```c", "```text"))


# ---- What loopwright says of the code ----

@each_page
def test_its_loops_get_the_verdicts_that_it_claims(lw, page):
    claimed = set()
    sides = sides_of(page.stem, page.read_text())
    for code in (side.code for side in sides if side.language == "c"):
        source = PRELUDE + code
        loops = lw.analyze(source, status=2 if "compile-error" in code else 0)
        claims = [(number, found) for number, line in enumerate(source.split("\n"), 1) if (found := CLAIM.search(line))]
        assert claims
        for number, (verdict, name) in ((number, found.groups()) for number, found in claims):
            loop = loops.at(number)
            findings = {each["id"]: each for each in [*loop["advice"], loop["decision"], *loop["reasons"]]}
            assert verdict in (None, loop["verdict"]), (list(findings), code)
            assert name is None or name in findings, code
            if page.stem in {verdict, name} & set(findings) - claimed:
                check_plain_words(lw, number, findings[page.stem], code)
            claimed |= {verdict, name}
    assert page.stem in claimed or page.stem not in VERDICT_IDS or sides[0].language == "sh"


def check_plain_words(lw, line, finding, code):
    """A novice gets other words than the finding's own, with every blank filled in."""
    shown = lw("explain", "--tier", "novice", f"input.c:{line}", "input.c", status=None).stdout
    assert finding["message"] not in " ".join(shown.split())
    assert f"loopwright explain {finding['id']}" in shown
    assert not re.search(r"^   [a-z(]| \(\)|\(null\)|\{\w+[|}]", shown, re.M), code


def test_every_id_has_plain_words():
    wordings = (ROOT / "ui" / "views" / "plain.c").read_text()
    macros = [name for header in ID_HEADERS
              for name in re.findall(r"#define (LW_(?:REASON|DECISION|ADVICE)_\w+)", (ROOT / header).read_text())]
    assert len(macros) > 40
    assert [name for name in macros if f"{{{name}," not in wordings] == []


# ---- explain ----

def listed(lw):
    """Whether each listed lesson is marked as met."""
    return {name: mark == "*" for mark, name in re.findall(r"^([ *]) ([a-z-]+) ", lw("explain").stdout, re.MULTILINE)}


def test_every_id_has_a_lesson_and_every_page_is_built_in(lw):
    names = set(listed(lw))
    assert len(IDS) > 40
    assert names == {page.stem for page in PAGES}
    for name in IDS - names:
        assert f"`{name}`" in lw("explain", name).stdout


def test_lessons_refer_only_to_lessons():
    references = [other for page in PAGES
                  for sentence in re.findall(r"\b[Ss]ee\s+(`.*?)\.", page.read_text(), re.DOTALL)
                  for other in re.findall(r"`([^`]*)`", sentence)]
    assert len(references) > 40
    assert set(references) <= {page.stem for page in PAGES}


def test_a_lesson_is_shown_and_then_marked_as_met(lw):
    assert not any(listed(lw).values())
    shown = lw("explain", "coalescing").stdout.splitlines()
    assert shown[0] == "Neighbouring threads should touch neighbouring memory [coalescing]"
    assert [line for line in shown if line in ("Before", "After", "When it does not apply")] == [
        "Before", "After", "When it does not apply"]
    assert "    __global__ void by_rows(int n, double *a)" in shown
    lw("explain", "missing-header")
    assert {name for name, is_met in listed(lw).items() if is_met} == {"coalescing", "reading-files"}


@pytest.mark.parametrize("typed, meant", [
    ("coalesing", "coalescing"), ("flow-dependency", "flow-dependence"), ("Occupancy", "occupancy"),
    ("jacobi", "use-jacobi"), ("xyzzy", None), ("../serial/scan", None)])
def test_a_misspelt_id_gets_the_nearest(lw, typed, meant):
    message = lw("explain", typed, status=2).stderr
    assert re.findall(r"did you mean `(.*?)`", message) == ([meant] if meant else [])
