"""What the two example notebooks must show, whoever has run them."""

import re
from typing import Any

Cell = dict[str, Any]


def source_of(cell: Cell) -> str:
    return "".join(cell["source"])


def text_of(cell: Cell) -> str:
    """What it printed, and the plain form of what it displayed."""
    return "".join(output["data"]["text/plain"] + "\n" if "data" in output else output.get("text", "")
                   for output in cell["outputs"])


def errors_of(cell: Cell) -> str:
    return "".join(output.get("evalue", "") for output in cell["outputs"])


def pictures_of(cell: Cell) -> int:
    return sum("<svg" in output.get("data", {}).get("image/svg+xml", "") for output in cell["outputs"])


def check_heat(cells: list[Cell], gpu: bool) -> None:
    text = {cell["id"]: text_of(cell) for cell in cells}
    assert "after 100 steps: mean 1.570342, hottest 36.435304" in text["step"]
    assert re.search(r"Time: [\d.]+ [um]?s", text["step"])
    assert "guarded: for (int i = 1; i < N - 1; i++) in step" in text["analyze"]
    assert "serial: for (int i = 1; i < N - 1; i++) in step_in_place" in text["in-place"]
    assert "after 200 steps: mean 1.569616, hottest 21.047649" in text["wind"]
    assert "__global__" in text["port"]
    assert "Verified" in text["verify"] and ("on the emulation" in text["verify"]) != gpu
    assert "0 points differ" in text["both"] and ("not measured" in text["both"]) != gpu
    assert "values from 0 to 30, with mean 2.13824" in text["heater"]
    pictures = {cell["id"]: pictures_of(cell) for cell in cells}
    assert [pictures[name] for name in ("plate", "step", "wind", "heater")] == [1, 1, 2, 1]
    assert gpu or (pictures["in-place"], pictures["graphs"]) == (1, 2)


def check_course(cells: list[Cell], gpu: bool) -> None:
    text = {cell["id"]: text_of(cell) for cell in cells}
    for name in ("serial", "loops", "naive", "tiled"):
        assert text[f"{name}-exercise"].startswith("Not yet")
        assert text[f"{name}-solution"].startswith("Correct")
    assert "read 37 times" in text["naive-solution"] and "read 3 times" in text["tiled-solution"]
    assert len(re.findall(r"Time: [\d.]+ [um]?s" if gpu else "not measured", text["timing"])) == 2
