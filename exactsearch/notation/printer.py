"""Syntax to text: the one way to write an expression, a line or a block that no user wrote.

A node that is made here is its own source, so its `text` reads back as the same tree. A part that is taken
from a user's tree keeps its spelling, and gets brackets only where its new place needs them.

    fill("not (c) or x < 1", c=condition)          an expression with other trees in it
    line("assume", condition)                      a line
    varied(block, lines)                           a variation on a block
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from exactsearch.exact.rational import rational_text
from exactsearch.notation.elaborate import parse_syntax
from exactsearch.notation.parser import COMPARISONS, FORMS, IMPLIES
from exactsearch.notation.source import Source
from exactsearch.notation.syntax import Block, BlockLine, Syntax

# How tightly each form holds together, loosest first.
_IF, _OR, _AND, _NOT, _COMPARISON, _UNION, _INTERSECTION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(12)
_IMPLICATION = _IF - 1
_LEVELS = {
    IMPLIES: _IMPLICATION,
    "or": _OR,
    "and": _AND,
    **dict.fromkeys(COMPARISONS, _COMPARISON),
    "|": _UNION,
    "&": _INTERSECTION,
    **dict.fromkeys(["+", "-"], _SUM),
    **dict.fromkeys(["*", "/", "//", "%"], _PRODUCT),
}
_MARKS = {",": ", ", ";": "; ", "|": " | "}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "": ""}

Label = str | int | Fraction | tuple[str, ...] | None
"""The `value` of a node."""


def _is_bracketed(x: Syntax) -> bool:
    """Whether its text is all within one pair of round brackets."""
    text, depth = x.text, 0
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth == 0:
            return text[0] == "(" and position == len(text) - 1
    return False


def _has_own_brackets(x: Syntax) -> bool:
    """Whether it has brackets that only group, unlike those of the list `(a, b)`."""
    return x.kind not in ("list", "comprehension", "interval") and _is_bracketed(x)


def _level(x: Syntax) -> int:
    if _is_bracketed(x):
        return _ATOM
    if x.kind == "chain":
        return _LEVELS[x.value[0]]
    if x.kind == "unary":
        return _NOT if x.value == "not" else _SIGN
    return {"if": _IF, "power": _POWER}.get(x.kind, _ATOM)


def _at_least(level: int, x: Syntax) -> str:
    return x.text if _level(x) >= level else f"({x.text})"


def _starts_with_pair(x: Syntax) -> bool:
    while x.kind in ("chain", "power", "call", "index", "slice") and not _is_bracketed(x):
        x = x.children[0]
    return x.kind == "list" and len(x.children) == 2


def _after_in(x: Syntax) -> str:
    """There a list of two would be read as an interval."""
    return f"({x.text})" if _starts_with_pair(x) else _at_least(_UNION, x)


def _commas(parts: Iterable[Syntax]) -> str:
    return ", ".join(part.text for part in parts)


def _in_form(x: Syntax) -> str:
    """There a bar outside brackets would mean "given"."""
    depth = 0
    for character in x.text:
        depth += (character in "([{") - (character in ")]}")
        if character == "|" and depth == 0:
            return f"({x.text})"
    return x.text


def _number_text(value: int | Fraction) -> str:
    """The notation's numbers are decimals with no sign."""
    denominator = value.denominator
    places = next((i for i in range(denominator.bit_length()) if 10**i % denominator == 0), None)
    if places is None or value < 0:
        raise ValueError(f"{value} is not written as one number")
    digits = rational_text(int(value * 10**places)).zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def _chain_text(operands: Sequence[Syntax], operators: tuple[str, ...]) -> str:
    level = _LEVELS[operators[0]]
    if any(_LEVELS[operator] != level for operator in operators):
        raise ValueError(f"the operators {operators} are not of one precedence")
    if level == _IMPLICATION and len(operators) > 1:
        raise ValueError("an implication has two operands")
    text = _at_least(level + 1, operands[0])
    for operator, operand in zip(operators, operands[1:], strict=True):
        text += operator if operator in ("*", "/") else f" {operator} "
        text += _after_in(operand) if operator in ("in", "not in") else _at_least(level + 1, operand)
    return text


def _range_text(low: Syntax, high: Syntax | None = None) -> str:
    """A decimal point must not run into the two dots."""
    before, after = _after_in(low), "" if high is None else _at_least(_UNION, high)
    return f"{before} .. {after}" if before.endswith(".") or after.startswith(".") else f"{before}..{after}"


def _text(kind: str, children: Sequence[Syntax], value: Label) -> str:
    match kind, children, value:
        case "number", [], int() | Fraction() as size:
            return _number_text(size)
        case "name", [], str(word):
            return word
        case "blank", [], None:
            return ""
        case "chain", [_, _, *_], tuple(operators):
            return _chain_text(children, operators)
        case "unary", [operand], "not":
            return f"not {_at_least(_NOT, operand)}"
        case "unary", [operand], "-" | "+":
            return f"{value}{_at_least(_SIGN, operand)}"
        case "power", [base, exponent], None:
            return f"{_at_least(_ATOM, base)}^{_at_least(_SIGN, exponent)}"
        case "if", [then, condition, otherwise], None:
            return f"{_at_least(_OR, then)} if {_at_least(_OR, condition)} else {_at_least(_IF, otherwise)}"
        case "call", [function, first, *rest], tuple(marks):
            later = (_MARKS[mark] + _in_form(x) for mark, x in zip(marks, rest, strict=True))
            return f"{function.text}({_in_form(first)}{''.join(later)})"
        case "call", [function, *arguments], None if function.value in FORMS:
            return f"{function.text}({', '.join(map(_in_form, arguments))})"
        case "call", [function, *arguments], None:
            return f"{_at_least(_ATOM, function)}({_commas(arguments)})"
        case "keyword", [argument], str(word):
            return f"{word}={argument.text}"
        case "index", [vector, _, *_], None:
            return f"{_at_least(_ATOM, vector)}[{_commas(children[1:])}]"
        case "slice", [vector, low, high], None:
            return f"{_at_least(_ATOM, vector)}[{low.text}:{high.text}]"
        case "list", [member], "(":
            return f"({member.text},)"
        case "list" | "set", _, str(opener):
            return f"{opener}{_commas(children)}{_CLOSERS[opener]}"
        case "comprehension", [_, _, *_], str(opener):
            return f"{opener}{' '.join(part.text for part in children)}{_CLOSERS[opener]}"
        case "for", [source], tuple(names):
            return f"for {', '.join(names)} in {_after_in(source)}"
        case "filter", [condition], None:
            return f"if {_at_least(_OR, condition)}"
        case "interval", [_, _], str(brackets):
            return f"{brackets[0]}{_commas(children)}{brackets[1]}"
        case "range", [_] | [_, _], None:
            return _range_text(*children)
    raise ValueError(f"there is no syntax `{kind}` with {len(children)} parts and the value {value!r}")


def _spelled(kind: str, children: Sequence[Syntax], value: Label, text: str) -> Syntax:
    source = Source(text)
    return Syntax(kind, tuple(children), value, source, 0, len(source.text))


def node(kind: str, *children: Syntax, value: Label = None) -> Syntax:
    """The table in `syntax.py` says what each kind has."""
    return _spelled(kind, children, value, _text(kind, children, value))


def name(word: str) -> Syntax:
    return node("name", value=word)


def integer(value: int) -> Syntax:
    size = node("number", value=Fraction(abs(value)))
    return node("unary", size, value="-") if value < 0 else size


def bracketed(x: Syntax) -> Syntax:
    """The same tree, written in brackets."""
    return x if _has_own_brackets(x) else _spelled(x.kind, x.children, x.value, f"({x.text})")


def joined(operator: str, operands: Sequence[Syntax]) -> Syntax:
    """`a and b and c`, for example. One operand stands alone."""
    if len(operands) == 1:
        return operands[0]
    return node("chain", *operands, value=(operator,) * (len(operands) - 1))


def binary(left: Syntax, operator: str, right: Syntax) -> Syntax:
    """As it would be typed: `a - b` and `+ c` make `a - b + c`. Two comparisons never run together."""
    level = _LEVELS[operator]
    if level not in (_COMPARISON, _IMPLICATION) and left.kind == "chain" and _level(left) == level:
        return node("chain", *left.children, right, value=(*left.value, operator))
    return node("chain", left, right, value=(operator,))


def _standing_for(old: Syntax, new: Syntax) -> Syntax:
    return bracketed(new) if _has_own_brackets(old) else new


def with_children(x: Syntax, children: Sequence[Syntax]) -> Syntax:
    if all(new is old for new, old in zip(children, x.children, strict=True)):
        return x
    return _standing_for(x, node(x.kind, *children, value=x.value))


def replaced(x: Syntax, part: Syntax, new: Syntax) -> Syntax:
    """With a new tree in place of this very node. Others that only equal it are left."""
    if x is part:
        return new
    return with_children(x, [replaced(child, part, new) for child in x.children])


def _filled(x: Syntax, parts: Mapping[str, Syntax]) -> Syntax:
    if x.kind == "name" and x.value in parts:
        return _standing_for(x, parts[x.value])
    children = [_filled(child, parts) for child in x.children]
    if x.kind == "for":
        names = tuple(parts[word].value if word in parts else word for word in x.value)
        return node("for", *children, value=names)
    return with_children(x, children)


@lru_cache(maxsize=256)
def parsed(text: str) -> Syntax:
    return parse_syntax(text)


def fill(pattern: str, /, **parts: Syntax) -> Syntax:
    """An expression of the notation, with these trees for some of its names. Its brackets are kept."""
    return _filled(parsed(pattern), parts)


def _line_text(word: str, body: Syntax | None, names: Sequence[Syntax]) -> str:
    if body is None:
        return f"{word} {', '.join(x.value for x in names)}"
    if word == "within":
        limits = zip(names, body.children, strict=True)
        return "within " + ", ".join(
            f"grid {high.value}" if x.value is None else f"{x.value} <= {high.value}" for x, high in limits
        )
    if word == "given":
        return f"given {_commas(names)} in {_after_in(body)}"
    if word == "let":
        parameters = f"({_commas(names[1:])})" if names[1:] else ""
        return f"let {names[0].text}{parameters} = {body.text}"
    if names:
        return f"{word} {body.text} {'for' if word == 'solve' else 'keeping'} {_commas(names)}"
    return f"{word} {body.text}"


def line(word: str, body: Syntax | None, names: Sequence[Syntax] = ()) -> BlockLine:
    """The table in `BlockLine` says what the body and the names are for each word."""
    return BlockLine(word, tuple(names), body, _spelled("line", (), None, _line_text(word, body, names)))


def random_line(names: Sequence[Syntax], body: Syntax | None, *, has_law: bool = False) -> BlockLine:
    rest = "" if body is None else f" ~ {body.text}" if has_law else f" in {_after_in(body)}"
    whole = _spelled("line", (), None, f"random {_commas(names)}{rest}")
    return BlockLine("random", tuple(names), body, whole, has_law=has_law)


def within(limits: Mapping[str, int], grid: int | None) -> BlockLine:
    names = [name(size) for size in limits]
    highs = list(limits.values())
    if grid is not None:
        names.append(_spelled("name", (), None, "grid"))
        highs.append(grid)
    bounds = [_spelled("number", (), high, str(high)) for high in highs]
    return line("within", node("list", *bounds, value="["), names)


def one_name_each(lines: Iterable[BlockLine], *, may_hide_functions: bool = True) -> list[BlockLine]:
    """With `given x, y in S` as two lines. If S has a constant called x, the first line would hide it.

    A function that is hidden so mostly leaves a line that cannot be read. A proof does not rely on that.
    """
    single: list[BlockLine] = []
    for each in lines:
        if each.word in ("given", "random") and each.body:
            called = {x.children[0].value for x in each.body.walk() if x.kind == "call"}
            needed = each.body.free_names() - (called if may_hide_functions else set())
            for early in (x for x in each.names[:-1] if x.value in needed):
                raise early.error(f"`{early.value}` has another meaning in this line", "use another name")
        if each.word == "given":
            single += [line("given", each.body, [x]) for x in each.names]
        elif each.word == "random":
            single += [random_line([x], each.body, has_law=each.has_law) for x in each.names]
        else:
            single.append(each)
    return single


def varied(block: Block, lines: Iterable[BlockLine], *, word: str = "", called: str = "") -> Block:
    """A block with just these lines. It has the same `word` and name unless others are given."""
    word, called, lines = word or block.word, called or block.name.value, tuple(lines)
    text = "\n    ".join([f"{word} {called}", *(each.whole.text for each in lines)])
    return replace(block, word=word, name=name(called), title="", lines=lines, text=text, proof=())
