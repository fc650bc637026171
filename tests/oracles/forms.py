"""A grammar of the language, by type, from which `random_python.py` draws programs.

In a form, <int> stands for an expression of that type and <$int> for a variable. T and U are any
types, B one that is true or false, O one with an order, K one that can be a key, and N a small
number. <int|v:T> may use a new variable v.
"""

ORDERED = ("int", "int", "str", "str", "pair", "list[int]", "row")
KEYS = ("int", "int", "str", "pair", "row")
ITEMS = ("int", "int", "int", "str", "str", "bool", "pair", "list[int]", "maybe")
GENERAL = ("float", "mixed", "money")
"""The types of items that only some programs have, as they make a network larger."""
RESULTS = ("int", "bool", "str", "pair", "row", "list[int]", "list[str]", "list[list[int]]")
VARIABLES = (*RESULTS, "int", "list[int]", "list[pair]", "maybe", "set[int]", "set[str]")
VARIABLES += ("dict[str,int]", "dict[int,list[int]]")


def _lines(text):
    return [line.strip() for line in text.replace(";;", "\n").strip().splitlines()]


LITERALS = {
    "int": _lines("0;;1;;1;;2;;2;;3;;5;;9;;10;;11;;(-1);;(-2);;(-10);;99;;100;;1234;;(-987654)"),
    "N": _lines("0;;1;;1;;2;;3;;(-1);;(-2);;4"),
    "bool": ["True", "False"],
    "str": [*map(repr, ["", "a", "b", " ", "ab", "A b", "12", "-7", "a,b", "Éß", "ΑΣ", "b\na"])],
    "pair": ["(1, 'a')", "(0, '')", "(1, 'b')"],
    "row": ["tuple([])", "tuple([2, 1])"],
    "maybe": ["(None if 1 else 0)", "(3 if 1 else None)"],
    "float": _lines("0.5;;(-2.25);;0.1;;3.0;;1e3"),
    "mixed": _lines("[1, 'a'][0];;('b' or 2);;(0 or 'c');;(True and 7)"),
    "money": _lines("Decimal('1.50');;Decimal(3);;Decimal('-0.125')"),
}

EXPRESSIONS = {
    "int": _lines("""
        (<int> + <int>);;(<int> - <int>);;(<int> * <int>);;(<int> + 1);;(<int> - 7);;(-<int>)
        (<int> // (<int> or 3));;(<int> % (<int> or 7));;(<int> // 2);;(<int> % 2);;(<int> // <int>)
        (<int> % 10);;(<int> // 10);;(<N> ** abs(<N>));;pow(<int>, abs(<N>), <int> or 5);;abs(<int>)
        (<int> & <int>);;(<int> | <int>);;(<int> ^ <int>);;(~<int>);;(<int> << abs(<N>))
        (<int> >> <N>);;(<bool> + <bool>);;(<int> * <bool>);;int(<bool>);;divmod(<int>, 3)[1]
        len(<list[T]>);;len(<str>);;len(<set[K]>);;len(<dict[K,T]>);;len(<row>);;<pair>[0]
        sum(<list[int]>);;sum(<bool|v:T> for v in <list[T]>);;sum(<set[int]>, 1);;sum(<row>)
        <list[K]>.count(<K>);;<list[int]>.index(<int>);;<row>.count(<int>);;int(str(<int>))
        <str>.find(<str>);;<str>.rfind(<str>, <N>);;<str>.find(<str>, <N>, <N>);;<str>.count(<str>)
        <str>.index(<str>[:1]);;<str>.rindex(<str>[:0], <N>);;ord((<str> + 'z')[0]);;int(<str>)
        int(bin(<int>), 2);;int(<str> + '1', 16);;(<int>).bit_length();;(<maybe> or <int>)
        (<maybe> + 1);;(<row> + (4,))[<N>];;(3, 1, 4, 1, 5)[<N>];;(<int>).bit_count()
    """),
    "N": _lines("(<int> % 4);;(<int> % 5 - 2);;len(<list[int]>[:3])"),
    "bool": _lines("""
        (<O> < <O>);;(<O> <= <O>);;(<O> > <O>);;(<O> >= <O>);;(<T> == <T>);;(<T> != <T>)
        (<int> < <int> <= <int>);;(<int> == 0);;(<int> > 3);;(not <B>);;bool(<B>)
        (<T> in <list[T]>);;(<K> not in <set[K]>);;(<K> in <dict[K,T]>);;(<str> in <str>)
        (<int> in (1, 2, 3));;(<int> in range(<N>, <N>));;(<T> in (<T|v:U> for v in <list[U]>))
        (<maybe> is None);;(<maybe> is not None);;(<maybe> == <int>);;(<maybe> < <int>)
        any(<B|v:T> for v in <list[T]>);;all(<list[B]>);;any(<str>);;(<bool> ^ <bool>)
        (<bool> & <bool>);;(<set[K]> <= <set[K]>);;(<set[K]> > <set[K]>);;(<set[K]> == <set[K]>)
        <set[K]>.isdisjoint(<list[K]>);;(<dict[K,T]> == <dict[K,T]>);;(<row> == (2, 1))
        <str>.startswith(<str>);;<str>.endswith(<str>);;<str>.startswith((<str>, 'a'))
        <str>.isdigit();;<str>.isalpha();;<str>.isalnum();;<str>.isspace();;<str>.isupper()
        <str>.islower();;<str>.istitle();;<str>.isnumeric();;<str>.isascii();;<str>.isdecimal()
    """),
    "str": _lines("""
        (<str> + <str>);;(<str> + <str>);;(<str> * <N>);;<str>[<N>:];;<str>[:<N>];;<str>[::-1]
        <str>[<N>:<N>:<N> or 2];;(<str> + 'xy')[<N> % 2];;(<str> + "xyz")[<N>]
        str(<int>);;str(<maybe>)
        str(<bool>);;<str>.join(<list[str]>);;''.join(<str|v:T> for v in <list[T]>)
        <pair>[-1]
        '-'.join(map(str, <list[int]>));;chr(97 + <int> % 26);;bin(<int>);;hex(<int>);;oct(<int>)
        <str>.upper();;<str>.lower();;<str>.title();;<str>.capitalize();;<str>.swapcase()
        <str>.casefold();;<str>.strip();;<str>.lstrip(<str>);;<str>.rstrip();;<str>.strip(<str>)
        <str>.replace(<str>, <str>);;<str>.replace(<str>, <str>, <N>);;<str>.zfill(<N> + 3)
        <str>.center(<N> + 4, '*');;<str>.ljust(<N>);;<str>.rjust(<N> + 2, '0')
        <str>.removeprefix(<str>);;<str>.removesuffix(<str>);;<str>.partition(<str> or ',')[2]
        <str>.rpartition('a')[0];;f'{<$int>}:{<$str>}';;f'{<$int>:04d}{<$str>:^5}{<$int>:+}'
        f'{<$int>:,}{<$int>:_<6x}{<$str>:.>{abs(<$int>) % 7}}';;('%3d|%-3s' % (<int>, <str>))
        '{}/{:3}'.format(<str>, <int>);;format(<int>, '06b')
    """),
    "pair": _lines("(<int>, <str>);;(<int>, <str>);;max(enumerate(<str> + 'q'))"),
    "row": _lines("tuple(<list[int]>);;<row>[<N>:];;(<row> + <row>);;(<int>, <int>)[::-1]"),
    "maybe": _lines("""
        (<int> if <bool> else None);;<dict[K,int]>.get(<K>);;min(<list[int]>, default=None)
        next((v for v in <list[int]> if <bool|v:int>), None)
    """),
    "list[int]": _lines("""
        list(range(<N>));;list(range(<N>, <N> + 4));;list(range(<N>, <N>, <N> or -1));;list(<row>)
        list(reversed(range(<N>, 3)));;[k * v for k, v in enumerate(<list[int]>, <N>)]
        [a - b for a, b in zip(<list[int]>, <list[int]>)];;list(map(abs, <list[int]>))
    """),
    "list[str]": _lines("""
        <str>.split();;<str>.split(<str> or ',');;<str>.split(None, <N>);;<str>.rsplit('a', <N>)
        <str>.rsplit(maxsplit=1);;<str>.splitlines();;list(<str>);;sorted(<str>)
    """),
    "list[pair]": _lines("list(enumerate(<str>));;list(<dict[int,str]>.items())"),
    "list[list[int]]": _lines("[list(v) for v in zip(*<list[list[int]]>)]"),
    "list[T]": _lines("""
        [<T>, <T>];;[<T>, <T>, <T>];;(<list[T]> + <list[T]>);;(<list[T]> * <N>);;<list[T]>[<N>:]
        <list[T]>[:<N>];;<list[T]>[::-1];;<list[T]>[<N>:<N>:<N> or 1];;<list[T]>[<maybe>:]
        [<T|v:U> for v in <list[U]>];;[v for v in <list[T]> if <bool|v:T>];;<list[T]>.copy()
        [<T|v:int|w:U> for v in range(<N>) for w in <list[U]|v:int>];;[*<list[T]>, <T>]
        sorted(<list[T]>, key=lambda v: <O|v:T>, reverse=<bool>);;list(reversed(<list[T]>))
        list(filter(lambda v: <B|v:T>, <list[T]>));;list(<dict[K,T]>.values())
        [w for _, w in zip(range(2), (<T|v:U> for v in <list[U]>))]
    """),
    "list[O]": _lines("sorted(<list[O]>);;sorted(<list[O]>, reverse=True)"),
    "list[K]": _lines("sorted(<set[K]>);;list(<dict[K,T]>);;list(dict.fromkeys(<list[K]>))"),
    "set[K]": _lines("""
        set(<list[K]>);;{<K>, <K>};;{<K|v:T> for v in <list[T]>};;(<set[K]> | <set[K]>)
        (<set[K]> & <set[K]>);;(<set[K]> - <set[K]>);;(<set[K]> ^ <set[K]>)
    """),
    "dict[K,T]": _lines("""
        {<K>: <T>, <K>: <T>};;{<K|v:U>: <T|v:U> for v in <list[U]>};;<dict[K,T]>.copy()
        dict(zip(<list[K]>, <list[T]>))
    """),
    "O": _lines("min(<O>, <O>);;max(<O>, <O>, <O>);;max(<list[O]>, default=<O>);;min(<list[O]>)"),
    "B": _lines("(<B> or <B>);;(<B> and <B>)"),
    "T": _lines("""
        (<T> if <B> else <T>);;(<list[T]> + [<T>])[<N> % 1 - 1]
        (<list[T]> * 3 + [<T>, <T>])[<N> % 4 - 2];;<dict[K,T]>.get(<K>, <T>)
        max([<T>, <T>], key=lambda v: <O|v:T>)
    """),
}

STATEMENTS = _lines("""
    <$T> = <T>;;<$T> = <T>;;<$int> += <int>;;<$int> -= 1;;<$int> *= <N>;;<$int> //= 2
    <$int> %= 97;;<$int> ^= <int>;;<$str> += <str>[:3];;<$int>, <$str> = <pair>
    <$T>, <$T> = <T>, <T>;;<$int> = <$int> = <int>;;<$int>, *<$list[int]> = <list[int]> + [1]
    <$list[T]>.append(<T>);;<$list[T]>.append(<T>);;<$list[T]>.extend(<list[T]>[:3])
    <$list[T]> += <list[T]>[:2];;<$list[T]>.insert(<N>, <T>);;<$list[T]>.reverse()
    <$list[O]>.sort();;<$list[T]>.sort(key=lambda v: <O|v:T>);;<$list[T]>[<N>:<N>] = <list[T]>[:3]
    del <$list[T]>[<N>:<N>:<N> or 1];;<$T> = <$list[T]>.pop();;<$list[int]>[<N>] += <int>
    <$list[T]>[<N> % 2 - 1] = <T>;;del <$list[T]>[-1];;<$list[int]>.remove(<int>)
    <$set[K]>.add(<K>);;<$set[K]>.discard(<K>);;<$set[K]> |= <set[K]>;;<$set[K]> -= <set[K]>
    <$dict[K,T]>[<K>] = <T>;;<$dict[K,T]>.pop(<K>, <T>);;<$dict[K,T]>.update(<dict[K,T]>)
    <$dict[int,list[int]]>.setdefault(<N>, []).append(<int>);;<$T> = <$dict[K,T]>[<K>]
    assert <bool> or <B> or <B>;;pass
""")

STATEMENTS += _lines("""
    for w in [<$list[T]>]: w.extend(<T|v:T> for v in w[:3] if len(w) % 3)
    for w in [<$list[int]>]: w += (len(w) + sum(w[-2:]) for _ in range(<N>))
    for w in [<$list[K]>]: w.extend(filter(lambda v: v not in w, <list[K]>))
    for w in [<$dict[str,int]>]: w.update((v, w.get(v, 0) + len(w)) for v in <str> * 2)
    for w in [<$set[int]>]: w.update(v + len(w) for v in <list[int]>)
    for w in [<$list[T]>] * 2: w.append(<T>)
    <$list[T]> = <$list[T]> = <list[T]>;;<$list[list[int]]>.append(<$list[int]>)
    <$list[int]> = (<$list[list[int]]> or [[]])[-1];;<$list[list[int]]> = [<$list[int]>] * 2
    for w in [<$list[int]>]: <$int> = sum((w.pop() for _ in w[:2]), len(w))
    for w in [<$list[int]>]: w[len(w) // 2 :], <$int> = [len(w), w.append(1) or 2], len(w)
    assert <bool> or <B>, str(<$list[int]>.append(<int>))
""")

GENERAL_STATEMENTS = _lines("""
    try: <$T> = <T> ¶except (ValueError, LookupError, ZeroDivisionError): <$T> = <T>
    try: <$int> += <list[int]>[<N>] // <N> ¶except IndexError: pass ¶else: <$int> -= 1
    try: <$list[int]>.append(int(<str>)) ¶except ValueError: print(<T>) ¶finally: print(<int>)
    print(<T>, <U>, sep=<str>);;print(*<list[T]>);;<$list[int]>[noted(<N>):] = [noted(<int>)]
    for w in set(<$list[int]>): k1 = w * w;;<$list[int]> = [*[(k0 := v + 1) * k0 for v in (3, -1)]]
    heapq.heappush(<$list[O]>, <O>);;heapq.heapify(<$list[O]>);;bisect.insort(<$list[O]>, <O>)
    for w in [iter(<list[T]>)]: print(next(w, None), list(zip(w, w)))
    for w in [<$list[T]>]: print([list(g) for g in [(v for v in w), w.append(<T>) or w]])
""")
GENERAL_EXPRESSIONS = {
    "float": _lines("""
        (<float> + <float>);;(<float> - <int>);;(<int> * <float>);;(<int> / (<int> or 4))
        (<float> / <N>);;(<float> // 0.75);;(<float> % <N>);;(-<float>);;abs(<float>)
        float(<money>)
        round(<float>, <N>);;math.sqrt(abs(<int>));;float(str(<float>));;min(<float>, math.inf)
    """),
    "money": _lines("""
        (<money> + <int>);;(<money> * <money>);;(<money> / 7);;Decimal(str(<int>));;(-<money>)
        <money>.quantize(Decimal('0.01'), ROUND_HALF_UP);;sum(<list[money]>, Decimal(0))
    """),
    "mixed": _lines("""
        (<int> if <bool> else <str>);;(<bool> or <pair>);;(<mixed> * 2)
        [<int>, <row>, <str>][<N> % 3]
    """),
    "int": _lines("""
        round(<float>);;math.floor(<float>);;int(<money>);;math.gcd(<int>, <int>);;math.prod(<row>)
        math.comb(5, abs(<N>));;math.isqrt(abs(<int>));;Counter(<list[K]>)[<K>];;noted(<int>)
        sum(v for v in <list[mixed]> if type(v) is int);;reduce(operator.add, <list[int]>, <int>)
        len(deque(<list[T]>));;bisect.bisect(sorted(<list[O]>), <O>);;first(<int>, *<list[int]>)
    """),
    "bool": _lines("""
        (<float> < <int>);;(<money> >= <int>);;isinstance(<mixed>, (int, tuple));;(<mixed> == <K>)
        (noted(<O>) < noted(<O>) <= noted(<O>));;(<T> in twice(<list[T]>))
    """),
    "str": _lines("""
        str(<T>);;repr(<list[T]>);;str(<dict[K,T]>);;format(<float>, '8.2f')
        format(<money>, ',.1f')
    """),
    "list[int]": _lines("""
        list(itertools.accumulate(<list[int]>));;[a - b for a, b in itertools.pairwise(<row>)]
        [len(list(g)) for _, g in itertools.groupby(<list[T]>)]
        list(map(noted, <row>))
        [n for _, n in Counter(<list[K]>).most_common(<N>)]
        [f() for f in [lambda: v for v in <row>]]
    """),
    "list[T]": _lines("""
        list(twice(<list[T]>));;list(itertools.chain(<list[T]>, <list[T]>))
        [noted(<T>), noted(<T>)]
        [v[-1] for v in itertools.combinations(<list[T]>[:3], 2)]
        list(twice(map(noted, <list[T]>)))
    """),
    "list[O]": _lines("heapq.nsmallest(<N>, <list[O]>);;sorted(<list[O]>, key=noted)"),
    "O": _lines("noted(<O>)"),
    "T": _lines("applied(lambda v: <T|v:U>, <U>);;partial(first, <T>)(<U>)"),
}
"""More forms, for the programs that have `HEAD`."""
HEAD = """import bisect, heapq, itertools, math, operator
from collections import Counter, deque
from decimal import ROUND_HALF_UP, Decimal
from functools import partial, reduce
"""
HELPERS = {
    "noted": "def noted(v):\n    print(v)\n    return v",
    "first": "def first(v, *others):\n    return v",
    "applied(": "def applied(f, v):\n    return f(v)",
    "twice(": "def twice(items):\n    for v in items:\n        yield v\n        yield v",
}

SYMBOL_EXPRESSIONS = {
    "symbol": _lines("""
        (<list[symbol]> + x)[0];;max(<list[symbol]> + x);;min(<symbol>, <symbol>);;x[<N> % len(x)]
    """),
    "list[symbol]": _lines("""
        sorted(<list[symbol]>);;sorted(set(<list[symbol]>));;[v for v in x if <bool|v:symbol>]
    """),
    "bool": _lines("(<symbol> < <symbol>);;(<symbol> == <symbol>);;(<symbol> in <list[symbol]>)"),
    "int": _lines("x.count(<symbol>);;x.index(<symbol>);;len(<list[symbol]>)"),
}
"""More forms, for a program whose input `x` is a plain list."""
