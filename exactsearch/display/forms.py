"""The `latex` line of a library definition as a formula, so that it is set in MathML too.

form     symbol, and perhaps a list in round brackets
list     symbols, with `,` or `;` or a sign such as `\\parallel` between them
symbol   atom, and perhaps `_` and `^` with an atom each
atom     a parameter, a letter, digits, `\\alpha`, `\\mathrm{word}`, `\\operatorname{word}`, or `{list}`
"""

import re
from collections.abc import Mapping

from exactsearch.display import formula as f
from exactsearch.display.formula import Level, Math
from exactsearch.display.letters import SIGNS, SPELLED
from exactsearch.errors import NotationError
from exactsearch.notation.syntax import Syntax

_TOKEN = re.compile(r"\\(?:mathrm|operatorname)\{[A-Za-z]+\}|\\[A-Za-z]+|[^\W_]+|\S")
_SEPARATORS = {",": ",", ";": ";"} | {f"\\{name}": sign for sign, name in SIGNS.items()}


def filled(form: Syntax, arguments: Mapping[str, Math]) -> Math:
    """The form, with these in place of its parameters."""
    return _Form(form, arguments).whole()


class _Form:
    def __init__(self, form: Syntax, arguments: Mapping[str, Math]) -> None:
        self._form, self._arguments = form, arguments
        self._tokens: list[str] = [*_TOKEN.findall(form.value), ""]

    def _accept(self, token: str) -> bool:
        if self._tokens[0] != token:
            return False
        del self._tokens[0]
        return True

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._unexpected(self._tokens[0])

    def _unexpected(self, token: str) -> NotationError:
        problem = f"`{token}` cannot be typeset here" if token else "this form ends too soon"
        return self._form.error(problem, r"write a form such as `D_{\mathrm{KL}}(P \parallel Q)`")

    def whole(self) -> Math:
        result = self._symbol()
        if self._accept("("):
            result = f.applied(result, self._list())
            self._expect(")")
        self._expect("")
        return result

    def _list(self) -> Math:
        items, signs = [self._symbol()], []
        while self._tokens[0] in _SEPARATORS:
            signs.append(_SEPARATORS[self._tokens.pop(0)])
            items.append(self._symbol())
        if not signs:
            return items[0]
        if not set(signs) <= {",", ";"}:  # a sign binds more tightly than a comma
            items = [f.at_least(Level.SUM, item) for item in items]
        parts = items[:1]
        for sign, item in zip(signs, items[1:], strict=True):
            parts += [f.operator(sign), item]
        return f.row(*parts, level=Level.CLAUSE)

    def _symbol(self) -> Math:
        result = self._atom()
        if self._accept("_"):
            result = f.lowered(result, self._atom())
        if self._accept("^"):
            result = f.raised(result, self._atom())
        return result

    def _atom(self) -> Math:
        if self._accept("{"):
            inside = self._list()
            self._expect("}")
            return inside
        token = self._tokens.pop(0)
        command, _, word = token.removesuffix("}").partition("{")
        if token in self._arguments:
            return self._arguments[token]
        if command == r"\mathrm" and word:
            return f.letters(word, upright=True)
        if command == r"\operatorname" and word:
            return f.function_name(word)
        if token.startswith("\\") and token[1:] in SPELLED:
            return f.letters(SPELLED[token[1:]])
        if token.isascii() and token.isdigit():
            return f.digits(token)
        if len(token) == 1 and token.isalpha():
            return f.letters(token)
        raise self._unexpected(token)
