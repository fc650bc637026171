"""The layout of printed code, which follows the usual formatters."""

import ast
import io
import re
import tokenize

WIDTH = 100


def spaced(code: str) -> str:
    """Code from `ast.unparse`, with double quotes and without a generator's second brackets."""
    for node in ast.walk(ast.parse(code, mode="eval")):
        match node:
            case ast.Call(args=[ast.GeneratorExp() as generator], keywords=[]):
                inner = ast.unparse(generator)
                code = code.replace(f"({inner})", inner)
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    for token in reversed([each for each in tokens if each.type == tokenize.STRING]):
        if token.string[0] == "'" and not re.search(r'"|\\\'', token.string):
            start, end = token.start[1], token.end[1]
            code = f'{code[:start]}"{token.string[1:-1]}"{code[end:]}'
    return code


def wrapped(start: str, code: str, indent: str) -> list[str]:
    """The lines of a statement that ends in an expression, which is broken if it is too long."""
    if len(indent + start + code) <= WIDTH:
        return [indent + start + code]
    tokens = list(tokenize.generate_tokens(io.StringIO(code).readline))
    depths, depth = [], 0
    for token in tokens:
        depth -= token.type == tokenize.OP and token.string in ")]}"
        depths.append(depth)
        depth += token.type == tokenize.OP and token.string in "([{"
    placed = list(zip(tokens, depths, strict=True))

    def cuts(level: int) -> list[int]:
        level_tokens = [token for token, at in placed if at == level]
        for marks in (("for",), ("if", "else"), (",",), ("or",), ("and",), ("+", "-")):
            chosen = (*marks, "if") if marks == ("for",) else marks
            if any(token.string == marks[0] for token in level_tokens):
                found = (token for token in level_tokens if token.string in chosen)
                return [(token.end if marks == (",",) else token.start)[1] for token in found]
        return []

    opening, closing, offset, places = "(", ")", 0, cuts(0)
    if not places and code[-1] in ")]}":
        offset = max(t.end[1] for t, at in placed if at == 0 and t.string in ("(", "[", "{"))
        opening, closing, code = code[:offset], code[-1], code[:-1]
        places = [place for place in cuts(1) if place > offset]
    pieces = [code[a:b].strip() for a, b in zip([offset, *places], [*places, None], strict=True)]
    inner = [f"{indent}    {piece}" for piece in pieces if piece]
    return [indent + start + opening, *inner, indent + closing]
