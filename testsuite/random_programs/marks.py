"""C text that has two readings, line for line: the plain program, and its twin, which calls tracer.h.

What stands between « and » is in the twin alone. `$` stands for a suffix that is unique to the program.
"""

import re

TWIN_ONLY = re.compile("«[^»]*»")
ORDERED = "«ordered(ALL_LOOPS);»"


def plain(text: str) -> str:
    return TWIN_ONLY.sub("", text)


def twin(text: str) -> str:
    return text.replace("«", "").replace("»", "")


def read(place: str, update: str = "") -> str:
    """`update` names the commutative operation that an access is a part of, by one character."""
    return f"«READ({ord(update) if update else 0},»{place}«)»"


def modified(place: str, update: str = "") -> str:
    """The operand of `++` or `+=`."""
    return f"«MODIFY({ord(update) if update else 0},»{place}«)»"


def assign(place: str, value: str, update: str = "") -> str:
    return f"«ASSIGN({ord(update) if update else 0},»{place}«,» =«,» {value}«)»"


def move(to: str, source: str, size: str) -> str:
    return f"«touch({twin(source)},{size},1,0,0);touch({twin(to)},{size},0,1,0);»memmove({to}, {source}, {size});"


def within(low: int, high: int, index: str) -> str:
    return f"«WITHIN({low},{high},»{index}«)»"


def fresh(variable: str) -> str:
    """Follows the declaration of a variable, whose bytes then have no history."""
    return f"«fresh(&{variable},sizeof {variable});»"


def block(head: str, body: list[str], tail: str = "}") -> list[str]:
    return [f"{head} {{".lstrip(), *(f"    {line}" for line in body), tail]


def for_loop(first: str, test: str, step: str, body: list[str]) -> list[str]:
    return block(f"«{{LOOP;»for ({first}; «NEXT,»{test}; {step})", body, "}«}»")


def while_loop(test: str, body: list[str]) -> list[str]:
    return block(f"«{{LOOP;»while («NEXT,»{test})", body, "}«}»")


def do_loop(test: str, body: list[str]) -> list[str]:
    return block("«{LOOP;NEXT;»do", body, f"}} while («(»{test}«)&&(NEXT,1)»);«}}»")
