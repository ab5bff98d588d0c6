"""A source text to blocks of parsed lines."""

import re
from difflib import get_close_matches

from exactsearch.notation.lexer import GOALS, HEADERS, LINE_WORDS, Token, is_name, logical_lines
from exactsearch.notation.parser import Parser
from exactsearch.notation.source import Source
from exactsearch.notation.syntax import Block, BlockLine, Syntax

_SYNONYMS = {
    "claim": "theorem lemma conjecture corollary proposition",
    "given": "for forall fix",
    "assume": "if suppose where require",
    "show": "prove assert then check",
    "let": "def define",
}


def parse_file(source: Source) -> tuple[list[BlockLine], list[Block]]:
    """The shared definitions, which are the `let` lines above the first block, and the blocks."""
    above: list[list[Token]] = []
    groups: list[list[list[Token]]] = []
    for tokens in logical_lines(source):
        first = tokens[0]
        if first.text not in LINE_WORDS:
            raise source.error(first.start, f"a line cannot start with `{first.text[:40]}`", _likely(first))
        if first.text in HEADERS:
            groups.append([tokens])
        elif groups:
            groups[-1].append(tokens)
        elif first.text == "let":
            above.append(tokens)
        else:
            fix = "start a block with `claim NAME`; only `let` lines may stand above the first one"
            raise source.error(first.start, "this line is in no block", fix)
    shared = [parse_line(Parser(source, tokens)) for tokens in above]
    return shared, [_block(source, *group) for group in groups]


def _likely(first: Token) -> str:
    word = first.text.lower()
    close = [right for right, others in _SYNONYMS.items() if word in others.split()]
    close += get_close_matches(word[:40], LINE_WORDS, 1)
    if close:
        return f"did you mean `{close[0]}`?"
    if first.kind == "symbol":
        return "to continue the line above, put the whole expression in brackets"
    return "start it with `claim`, `given`, `let`, `assume` or `show`, or with `#` for a comment"


def _block(source: Source, header: list[Token], *lines: list[Token]) -> Block:
    word, rest = header[:2]
    name, _, title = (part.strip() for part in rest.text.partition(":"))
    if not is_name(name) or len(name) > 200:
        better = re.sub(r"\W+", "_", name[:40]).strip("_")
        fix = f"write `{word.text} {better if is_name(better) else 'NAME'}: an optional title`"
        raise source.error(rest.start, "a block needs a name: up to 200 letters, digits and `_`", fix)
    text = source.text[word.start : source.line_end((header, *lines)[-1][-1].end)].rstrip()
    label = Syntax("name", (), name, source, rest.start, rest.start + len(name))
    parsed = tuple(parse_line(Parser(source, tokens)) for tokens in lines)
    return Block(word.text, label, " ".join(title.split()), parsed, text)


def parse_line(parser: Parser) -> BlockLine:
    first = parser.take()
    word = first.text
    names: tuple[Syntax, ...] = ()
    body = None
    parser.lone_equals = word in ("assume", "show", "solve")
    if word == "given":
        names = parser.separated(parser.name)
        parser.expect("in", "write `given n in 1..` or `given P in dist(n)`; a condition goes in `assume`")
        body = parser.domain()
    elif word == "let":
        names = (parser.name(),)
        if parser.accept("("):
            names += parser.separated(parser.name)
            parser.expect(")", "write `let f(x, y) = ...`")
        parser.expect("=", "write `let a = ...` or `let f(x) = ...`")
        body = parser.expression()
    elif word == "within":
        limits = parser.separated(lambda: _limit(parser))
        names = tuple(limit.children[0] for limit in limits)
        body = parser.node("list", first.end, *(limit.children[1] for limit in limits), value="[")
    elif word == "expect":
        verdict = parser.take()
        names = (parser.node("name", verdict.start, value=verdict.text),)
    elif word == "using":
        names = parser.separated(parser.name)
    else:
        body = parser.expression()
        if word == "solve":
            if not parser.accept("for"):
                raise parser.unexpected("the word `for`", "write `solve INEQUALITY for NAME`")
            names = (parser.name(),)
        elif word in GOALS and parser.accept("keeping"):
            names = parser.separated(parser.name)
    if parser.next.kind != "end":
        raise parser.unexpected("the end of the line", "put one statement on each line")
    return BlockLine(word, names, body, parser.node("line", first.start))


def _limit(parser: Parser) -> Syntax:
    """`n <= 6`, or `grid 12`, whose name is given the value None so that no size is mistaken for it."""
    fix = "write `within n <= 6, m <= 3, grid 12`"
    name = parser.name()
    if name.value == "grid" and parser.next.text != "<=":
        name = parser.node("name", name.start)
    else:
        parser.expect("<=", fix)
    start, sign = parser.next.start, -1 if parser.accept("-") else 1
    if not (parser.next.kind == "number" and parser.next.text.isdigit() and len(parser.next.text) < 19):
        raise parser.unexpected("a whole number", fix)
    value = sign * int(parser.take().text)
    return parser.node("limit", name.start, name, parser.node("number", start, value=value))
