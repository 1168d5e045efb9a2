"""Integer expressions with the range of their values, from which the arrays get their sizes."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Index:
    text: str
    low: int
    high: int
    unsigned: bool = False
    atomic: bool = True

    @property
    def operand(self) -> str:
        return self.text if self.atomic else f"({self.text})"

    def __add__(self, other: "Index | int") -> "Index":
        if isinstance(other, int):
            return self if other == 0 else self + constant(other) if other > 0 else self - constant(-other)
        left, right = agreeing(self, other)
        return combined(left, f"{left.text} + {right.operand}", right, [left.low + right.low, left.high + right.high])

    def __sub__(self, other: "Index") -> "Index":
        left, right = agreeing(self, other, self.low < other.high)
        return combined(left, f"{left.text} - {right.operand}", right, [left.low - right.high, left.high - right.low])

    def __mul__(self, other: "Index") -> "Index":
        left, right = agreeing(self, other)
        ends = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        return combined(left, f"{left.operand} * {right.operand}", right, ends)

    def __mod__(self, divisor: "Index") -> "Index":
        left, right = agreeing(self, divisor)
        ends = [max(min(left.low, 0), 1 - right.high), min(max(left.high, 0), right.high - 1)]
        return combined(left, f"{left.operand} % {right.operand}", right, ends)

    def __floordiv__(self, divisor: int) -> "Index":
        return combined(self, f"{self.operand} / {divisor}", self, [int(self.low / divisor), int(self.high / divisor)])

    def signed(self) -> "Index":
        return Index(f"(int){self.operand}", self.low, self.high) if self.unsigned else self

    def natural(self) -> "Index":
        """The same, moved up until it cannot be negative."""
        return self + max(0, -self.low)

    def bits(self, operator: str, mask: int) -> "Index":
        left = self.natural()
        high = mask if operator == "&" else left.high if operator == ">>" else left.high + mask
        return Index(f"({left.operand} {operator} {mask})", 0, high, left.unsigned)

    def narrowed(self, type_: str) -> "Index":
        low = -128 if type_ == "signed char" else 0
        return Index(f"({type_}){self.operand}", low, low + 255)

    def extreme(self, relation: str, other: "Index") -> "Index":
        left, right = agreeing(self, other)
        pick = min if relation == "<" else max
        text = f"({left.text} {relation} {right.text} ? {left.text} : {right.text})"
        return Index(text, pick(left.low, right.low), pick(left.high, right.high), left.unsigned or right.unsigned)

    def either(self, condition: str, other: "Index") -> "Index":
        left, right = agreeing(self, other)
        text = f"({condition} ? {left.text} : {right.text})"
        return Index(text, min(left.low, right.low), max(left.high, right.high), left.unsigned or right.unsigned)

    def spelled(self, text: str) -> "Index":
        return replace(self, text=text, atomic=True)


def constant(value: int) -> Index:
    return Index(str(value), value, value, atomic=value >= 0)


def agreeing(left: Index, right: Index, negative: bool = False) -> tuple[Index, Index]:
    """Casts away unsigned types where a negative value would wrap."""
    return (left.signed(), right.signed()) if negative or min(left.low, right.low) < 0 else (left, right)


def combined(left: Index, text: str, right: Index, ends: list[int]) -> Index:
    return Index(text, min(ends), max(ends), left.unsigned or right.unsigned, atomic=False)
