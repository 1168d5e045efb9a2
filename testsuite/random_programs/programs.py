"""Whole programs: a function with random loops, and a caller that runs it at several sizes and aliasings."""

import re
from dataclasses import dataclass
from random import Random

from .expressions import Scope
from .indices import Index
from .marks import block, for_loop, fresh, plain
from .nests import Nests
from .storage import CALLS, NOISE, TYPES, Array, Block, TooLarge, local_definition, noise_of, printing
from .sweeps import Sweeps

SWEEP_EVERY = 8  # of the seeds
SIZES = "int w, int step, int stride, int d"


@dataclass(frozen=True)
class Program:
    """`lines` has both readings, and defines `program_SEED(int zero)`."""

    seed: int
    lines: list[str]


class Generator(Nests):
    def body(self) -> list[str]:
        lines: list[str] = []
        for _ in range(self.rng.choice([1, 1, 1, 2, 2])):
            lines += self.nest()
            if self.chance(0.3):
                lines += self.remap(Scope()) if self.uses_map and self.chance(0.4) else self.simple(Scope())
        return lines

    def work(self, body: list[str], arrays: list[Array]) -> list[str]:
        text = "\n".join(body + [line for lines in self.definitions.values() for line in lines])
        self.scalars = [each for each in self.scalars if re.search(rf"(?<![.%])\b{each.text[0]}\b", plain(text))]
        top = ["«scalar_count = 0;»"]
        for each in self.scalars + self.locals:
            if not each.text.endswith("$"):
                top.append(f"{each.type} {each.text} = {0 if '*' in each.type else self.rng.randint(0, 12)};")
                top[-1] += fresh(each.text)
            top[-1] += f"«scalar(&{each.text});»"
        end = []
        for array in arrays:
            if array.home == "local":
                top += local_definition(array, self.rng)
                if self.chance(0.8):
                    end.append(printing(array.name, array.type, (array.high + 1) * array.row_size))
        live = [each.load() for each in self.scalars + self.locals if "*" not in each.type and self.chance(0.7)]
        live += [f"({name} ? (unsigned)({name} - {base}) : 0)"
                 for name, base in self.walkers.items() if self.chance(0.7)]
        result = " + ".join(f"{value} * {2 * place + 1}u" for place, value in enumerate(live)) or "0"
        parameters = [f"{self.size_type} n, {self.size_type} m, {SIZES}"]
        parameters += [array.declarator(array.name) for array in arrays if array.home == "parameter"]
        parameters += ["struct all$ *all"] * any(array.home == "field" for array in arrays)
        parameters += ["int *map"] * self.uses_map
        return [f"static unsigned work$({', '.join(parameters)})", *block("", [*top, *body, *end, f"return {result};"])]

    def sizes(self) -> list[list[str]]:
        """The arguments of each call. Some are constants throughout, and some hidden from any analysis."""
        def column(size: Index, usual: int) -> list[str]:
            values = [usual, self.rng.randint(size.low, size.high), self.rng.choice([size.low, 1, 2, size.high])]
            if self.chance(0.15):
                return [str(self.rng.choice(values[:2]))] * CALLS
            hidden = self.chance(0.7)
            return [f"{value} + zero" if hidden else str(value) for value in values]

        columns = [column(self.n, self.n.high), column(self.m, self.m.high), column(self.width, self.m.high),
                   column(self.step, 1), column(self.stride, 1), column(self.shift, self.rng.randint(0, 2))]
        return [list(row) for row in zip(*columns, strict=True)]

    def new_map(self, call: int) -> str:
        values = list(range(self.map_length))
        self.rng.shuffle(values)
        if call and self.chance(0.7):
            values = self.rng.choices(values, k=len(values))
        if self.chance(0.3):
            values.sort()
        return f"int map{call}[] = {{{', '.join(map(str, values))}}};"

    def calls(self, arrays: list[Array], blocks: dict[str, Block]) -> list[str]:
        lines: list[str] = []
        aliasing, map_name = self.rng.choice([0, 0.3, 0.7]), ""
        for call, arguments in enumerate(self.sizes()):
            for array in (each for each in arrays if each.is_pointer):
                alike = [each for each in blocks.values() if each.owner.type == array.type and each.owner.is_pointer
                         and (each.owner.layout == "cells") == (array.layout == "cells")
                         or each.owner.type == array.type and each.owner.layout == array.layout == "flat"
                         and each.count > array.high + 2 and array.low == 0]
                home = self.rng.choice(alike) if call and self.chance(aliasing) else blocks[array.name]
                far = self.n.high if home.owner.is_pointer else 0
                shift = self.rng.choice([0, 0, 1, 2, far]) if call and aliasing else 0
                pointer = home.pointer_for(array, shift, self.width.high, self.rng)
                if array.home == "parameter":
                    arguments.append(pointer)
                else:
                    lines.append(f"{array.base.replace('->', '.')} = {pointer};")
            arguments += ["&all"] * any(array.home == "field" for array in arrays)
            if self.uses_map and (not map_name or self.chance(0.7)):
                lines.append(self.new_map(call))
                map_name = f"map{call}"
            lines += self.call_of(arguments + [map_name] * self.uses_map, arrays)
            if blocks and self.chance(0.3):
                poked = self.rng.choice(list(blocks.values()))
                place = f"{poked.name}[{self.rng.randrange(poked.count)}]"
                lines.append(self.rng.choice([f"{place} = 5;", f'printf("%u\\n", (unsigned){place});']))
        return lines

    def call_of(self, arguments: list[str], arrays: list[Array]) -> list[str]:
        """One call, or a time loop that swaps two of the arguments."""
        passed = [array for array in arrays if array.home == "parameter"][:2]
        swappable = len(passed) == 2 and all(each.layout == "flat" and each.type == passed[0].type for each in passed)
        if not swappable or self.chance(0.85):
            return [f"sum = sum * 31 + work$({', '.join(arguments)});"]
        type_ = passed[0].type
        first = f"{type_} *old = {arguments[6]}, *new = {arguments[7]};"
        arguments[6:8] = ["old", "new"]
        body = [f"«ordered(1);»sum = sum * 31 + work$({', '.join(arguments)});",
                f"{type_} *other = old;", "old = new;", "new = other;"]
        return block("", [first, *for_loop("int time = 0", "time < 3", "time++", body)])

    def caller(self, arrays: list[Array]) -> list[str]:
        passed = [array for array in arrays if array.home == "parameter"][:2]
        for array in passed:
            if all(each.layout == "flat" for each in passed):
                array.low, array.high = min(each.low for each in passed), max(each.high for each in passed)
        origin = 5 * max([0, *(-array.low for array in arrays)]) if any(
            array.layout == "cells" for array in arrays) else max([0, *(-array.low for array in arrays)])
        blocks = {array.name: Block(array, f"{array.name}_data", (array.high + 1) * array.row_size,
                                    origin if array.is_pointer else 0) for array in arrays if array.home != "local"}
        calls = self.calls(arrays, blocks)
        lines = ["unsigned sum = 0;"] + ["struct all$ all;"] * any(array.home == "field" for array in arrays)
        lines += [line for each in blocks.values() for line in each.definition(self.rng)]
        lines += [*calls, 'printf("%u\\n", sum);']
        lines += [printing(each.name, each.owner.type, each.count) for each in blocks.values() if self.chance(0.93)]
        return ["static void program$(int zero)", *block("", lines)]

    def lines(self) -> list[str]:
        body = self.body()
        arrays = [array for array in self.arrays if array.used]
        work = self.work(body, arrays)
        top = [f"static {each.type} {each.text} = 3;" for each in self.scalars + self.locals if "$" in each.text]
        top += [f"static {array.declarator(array.base)};" for array in arrays if array.home in ("global", "pointer")]
        fields = [f"{array.declarator(array.name)};" for array in arrays if array.home == "field"]
        top += block("struct all$", fields, "};") if fields else []
        return top + [line for lines in self.definitions.values() for line in lines] + work + self.caller(arrays)


def generate(seed: int, attempt: int = 0) -> Program:
    """A later attempt gives another program for the same seed."""
    rng = Random(f"{seed} {attempt}")
    kind: type[Sweeps] | type[Generator] = Sweeps if seed % SWEEP_EVERY == SWEEP_EVERY - 1 else Generator
    while True:
        try:
            return Program(seed, [line.replace("$", f"_{seed}") for line in kind(rng).lines()])
        except TooLarge:
            continue


class Source:
    """One C file with several programs. Its argument is the seed of the one to run."""

    def __init__(self, programs: list[Program]) -> None:
        used = "\n".join(line for program in programs for line in program.lines)
        types = [type_ for type_ in TYPES if f"{noise_of(type_)} " in used]
        lines = [f"#include <{name}.h>" for name in ("math", "stdio", "stdlib", "string")]
        lines += ["struct cell { unsigned x, v[3], y; };"]
        lines += [f"static {type_} {noise_of(type_)}[{NOISE}];" for type_ in types]
        self.spans: dict[int, range] = {}
        for program in programs:
            self.spans[program.seed] = range(len(lines) + 2, len(lines) + 2 + len(program.lines))
            lines += ["", *program.lines]
        fills = [f"{noise_of(type_)}[i] = (int)(state >> 16) % 100"
                 f"{' - 40' if type_ in ('int', 'long') else ''};" for type_ in types]
        main = ["unsigned state = 1;",
                *block(f"for (int i = 0; i < {NOISE}; i++)", ["state = state * 1664525u + 1013904223u;", *fills]),
                *block(f"switch (argc > 1 ? atoi(argv[1]) : {programs[0].seed})",
                       [f"case {each.seed}: program_{each.seed}(argc > 2); break;" for each in programs])]
        self.text = "\n".join([*lines, "", "int main(int argc, char **argv)", *block("", main), ""])
