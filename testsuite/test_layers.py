"""Each folder includes only the folders below it, and each library has one door."""

import re

import pytest
from conftest import ROOT

# A folder may also include whatever the folders in its row may.
MAY_INCLUDE = {
    "src/base": [],
    "src/ir": ["src/base"],
    "src/front": ["src/ir"],
    "src/rewrite": ["src/ir"],
    "src/runtime": [],
    "analyses": ["src/ir"],
    "advisors": ["analyses", "src/rewrite"],
    "profiles": ["src/base"],
    "src/session": ["src/front", "advisors", "profiles"],
    "src/cells": ["src/front", "profiles"],
    "src/arrays": ["advisors", "profiles", "src/runtime"],
    "ui": ["src/session", "src/cells", "src/arrays"],
    "src/main.c": ["ui"],
    "src/precompiled.h": [],
}
DOORS = {
    r"clang-c/.*": "src/front",
    r"isl/.*": "analyses",
    r"vulkan/vulkan.*": "src/runtime/vulkan",
    r"sqlite3\.h": "profiles",
    r"(ncursesw/)?n?curses\.h": "ui",
    r"graphviz/.*|gvc\.h|cgraph\.h": "ui/graphs",
}
NOT_IN_A_PORT = r"glib.*|gio/.*|jansson\.h"
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)


def layer_of(path):
    return next((layer for layer in MAY_INCLUDE if path.is_relative_to(ROOT / layer)), None)


def reach(layer):
    """Only the array engines start kernels, so the runtime is not passed on."""
    return {layer, *MAY_INCLUDE[layer]}.union(*(reach(lower) - {"src/runtime"} for lower in MAY_INCLUDE[layer]))


def faults(path, text):
    layer = layer_of(path)
    for bracket, name in INCLUDE.findall(text):
        places = [(start / name).resolve() for start in (path.parent, ROOT, ROOT / "src")] if bracket == '"' else []
        found = next((place for place in places if place.is_file()), None)
        if found and layer_of(found) not in reach(layer):
            yield f"{path.relative_to(ROOT)} may not include {name}"
        doors = [ROOT / door for library, door in DOORS.items() if re.fullmatch(library, name)]
        if not all(map(path.is_relative_to, doors)):
            yield f"{path.relative_to(ROOT)} is not the door to {name}"
        if layer == "src/runtime" and re.fullmatch(NOT_IN_A_PORT, name):
            yield f"{path.relative_to(ROOT)} is copied into ports, which lack {name}"


def test_includes_follow_the_table():
    sources = [path for top in ("src", "analyses", "advisors", "profiles", "ui") for path in (ROOT / top).rglob("*")
               if path.suffix in (".c", ".h", ".cu", ".cuh", ".cpp", ".hpp")]
    assert sources
    assert [path for path in sources if not layer_of(path)] == []
    assert [fault for path in sources for fault in faults(path, path.read_text())] == []


@pytest.mark.parametrize("path, include", [
    ("analyses/loops/x.c", '"advisors/plan.h"'),
    ("analyses/loops/x.c", '"../../advisors/plan.h"'),
    ("profiles/x.c", '"ir/ir.h"'),
    ("src/runtime/x.c", '"base/arena.h"'),
    ("src/runtime/x.c", "<glib.h>"),
    ("advisors/x.c", "<isl/set.h>"),
    ("ui/x.c", "<sqlite3.h>"),
    ("ui/x.c", '"runtime/run.h"'),
    ("src/arrays/x.c", '"front/front.h"'),
    ("ui/charts/x.c", "<gvc.h>"),
    ("src/ir/x.c", "<clang-c/Index.h>"),
])
def test_a_wrong_include_is_found(path, include):
    assert list(faults(ROOT / path, f"#include {include}\n"))
