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
    k9 = zip(<list[T]>, <row>); <$int> = len(list(k9))
    <$list[T]> = <$list[T]> = <list[T]>;;<$list[list[int]]>.append(<$list[int]>)
    <$list[int]> = (<$list[list[int]]> or [[]])[-1];;<$list[list[int]]> = [<$list[int]>] * 2
    for w in [<$list[int]>]: <$int> = sum((w.pop() for _ in w[:2]), len(w))
    for w in [<$list[int]>]: w[len(w) // 2 :], <$int> = [len(w), w.append(1) or 2], len(w)
    assert <bool> or <B>, str(<$list[int]>.append(<int>))
    for w in [<$list[list[int]]>]: print([(v, w[0].insert(0, 5)) for v, _ in zip(zip(*w), 'ab')])
    for w in [<$list[T]>]: w *= <N> % 3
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
    try: raise ValueError(<list[int]>[<N>]) ¶except (KeyError, ValueError): print(1) ¶except: pass
    try: assert <B>, 6 // <N> ¶except AssertionError: print(<U>) ¶except ArithmeticError: pass
    for k2 in range(3): ¶  try: ¶    if <bool>: break ¶    continue ¶  finally: print(k2)
    for k2 in <row>: ¶  try: <$int> = 9 // k2; continue ¶  except: break ¶  finally: print(<int>)
    for k3, *k4 in <list[list[int]]>: print(k4, k3)
    k5 = map(noted, <list[T]>); print(<U>, next(k5, None), <T> in k5, list(k5))
    k6 = <$dict[K,T]>; k7 = k6.items(); k6 |= <dict[K,T]>; print(list(k7), len(k6.keys()))
    for w in [deque(<list[T]>)]: w.rotate(<N>); w.appendleft(<T>); print(w.pop(), w, len(w))
    for w in [deque(<row>)]: w.extendleft(<list[int]>); w.append(<int>); print(w.popleft(), w)
    for w in [Counter(<list[K]>)] * 2: w += Counter(<list[K]>); w.subtract([<K>]); print(w)
    for w in [Counter(<str>)] * 2: w -= Counter(<str>); w |= Counter(<str>); print(w.total(), w)
    for w in [Counter(<row>)]: w &= Counter(<row>); w.update(v + len(w) for v in <row>); print(w)
    for w in [defaultdict(list)]: w[<K>].append(<T>); print(w[<K>], dict(w))
    for w in [defaultdict(lambda: [1])]: w[<N>] += <list[int]>; print(w[<N>], list(w.items()))
    for w in [OrderedDict(<dict[K,T]>)]: w.move_to_end(next(iter(w))); print(w.popitem(<bool>))
    for w in [<$list[O]>]: heapq.heapify(w); print(heapq.heappushpop(w, <O>), heapq.heappop(w))
    for w in [<$list[O]>]: print(heapq.heapreplace(w, <O>)); bisect.insort_left(w, <O>)
    for w in [<$list[T]>]: print([list(g) for g in [itertools.product(w, w[:1]), [w.pop()]]])
    for w in [iter(<list[T]>)]: print(list(itertools.islice(w, abs(<N>))), list(w))
    for w in [iter(<row>)]: print(list(itertools.takewhile(lambda v: <B|v:int>, w)), list(w))
    for w in [<$set[K]>]: w.difference_update(<list[K]>); w.intersection_update(<set[K]>)
    for k8 in <set[int]>: <$int> += abs(k8)
    for w in [<set[K]>]: k10 = {v: [v] for v in w}; print(sorted(k10.items()), <K> in k10)
    k6, k7 = set(), <set[int]> ¶for k8 in k7: k6.add(k8 * k8) ¶print(sorted(k6), flush=True)
    k6 = <$dict[str,int]>; k7 = [1] * 9 ¶for k8 in k6: k6[k8] += k7.pop()
    k6 = <dict[K,T]> ¶try: ¶  for k8 in k6: del k6[k8] ¶except RuntimeError: print(k6)
    k6 = <dict[int,int]>; k7 = k6.values() ¶for k8 in k7: k6.setdefault(k8, 0)
    for w in [<$list[T]>]: k6 = w; k7 = enumerate(w); w.clear(); print(k6, list(k7))
""")
GENERAL_EXPRESSIONS = {
    "float": _lines("""
        (<float> + <float>);;(<float> - <int>);;(<int> * <float>);;(<int> / (<int> or 4))
        (<float> / <N>);;(<float> // 0.75);;(<float> % <N>);;(-<float>);;abs(<float>)
        float(<money>);;operator.truediv(<int>, math.tau);;math.pow(<N>, 3)
        ((<N> / 4) ** 2);;(abs(<N> * 4) ** 0.5);;math.fabs(<int>);;math.copysign(<float>, <N>)
        (1.0 * 2 ** -<N>)
        (<int> * 10 ** -2);;float(<str>);;divmod(<float>, 2)[<N> % 2];;max(<float>, math.pi)
        round(<float>, <N>);;math.sqrt(abs(<int>));;float(str(<float>));;min(<float>, math.inf)
    """),
    "money": _lines("""
        (<money> + <int>);;(<money> * <money>);;(<money> / 7);;Decimal(str(<int>));;(-<money>)
        <money>.to_integral_value(decimal.ROUND_FLOOR);;round(<money>, <N>)
        <money>.normalize();;<money>.scaleb(<N>);;<money>.to_integral_value()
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
        math.ceil(<float>);;math.trunc(<float>);;math.lcm(<int>, *<row>);;math.factorial(abs(<N>))
        math.perm(4, abs(<N>));;bisect.bisect_left(<list[O]>, <O>);;min(<int>, sys.maxsize)
        operator.sub(*divmod(<int>, 5));;operator.itemgetter(0)(<pair>);;counter(<int>)(<N>)
        remembered(<N>);;sum(map(recent, <list[int]> * 2));;tidy(<list[int]>, <N>);;longest(<row>)
        scaled(<int>, by=<N>);;scaled(noted(<N>), plus=noted(<N>), by=noted(2));;SQUARES[<N>]
        max(twice(map(noted, <list[int]>)), key=lambda v: noted(-v), default=0)
        min(<set[int]>, key=lambda v: -v, default=0);;len(list(set(<list[K]>)));;(<int> ** 2 % 99)
    """),
    "bool": _lines("""
        (<float> < <int>);;(<money> >= <int>);;isinstance(<mixed>, (int, tuple));;(<mixed> == <K>)
        (noted(<O>) < noted(<O>) <= noted(<O>));;(<T> in twice(<list[T]>))
        math.isclose(<float>, <float>);;math.isfinite(<float>);;(<float> == <float>)
        isinstance(<T>, int);;isinstance(<B>, list | str);;(type(<T>) == type(<U>));;(<T> is True)
        (<str> in string.ascii_letters);;operator.le(<O>, <O>);;operator.not_(<B>)
        math.isnan(<float> * math.inf);;math.isinf(<float>);;(<float>).is_integer()
        operator.contains(<list[T]>, <T>);;operator.ne(<T>, <T>);;operator.gt(<O>, <O>)
        <set[K]>.issubset(<list[K]>);;<set[K]>.issuperset(<list[K]>);;(<str> in string.printable)
        (Counter(<list[K]>) == Counter(<list[K]>));;any(noted(<U|v:T>) for v in <list[T]>)
    """),
    "str": _lines("""
        str(<T>);;repr(<list[T]>);;str(<dict[K,T]>);;format(<float>, '8.2f')
        format(<money>, ',.1f');;('%.3e|%g|%r' % (<float>, <float>, <str>));;format(<float>, '+.1%')
        type(<B>).__name__;;string.capwords(<str>);;'{!r:>6}{}'.format(<T>, <U>)
        str(list(itertools.zip_longest(<list[T]>, <str>, fillvalue=<U>)))
        str(list(zip(<list[T]>, <list[U]>, strict=True)));;str(list(zip(*[iter(<list[T]>)] * 2)))
        str(list(itertools.permutations(<list[T]>[:3], abs(<N>))));;str(flat(<list[T]>, [[<U>]]))
        str(list(itertools.combinations_with_replacement(<str>[:3], 2)))
        str(Counter(<str>) + Counter(<str>) - Counter(<str>));;''.join(Counter(<str>).elements())
    """),
    "list[int]": _lines("""
        list(itertools.accumulate(<list[int]>));;[a - b for a, b in itertools.pairwise(<row>)]
        [len(list(g)) for _, g in itertools.groupby(<list[T]>)]
        list(map(noted, <row>))
        [n for _, n in Counter(<list[K]>).most_common(<N>)]
        [f() for f in [lambda: v for v in <row>]];;[f() for f in [lambda v=v: v for v in <row>]]
        [v for v, _ in zip(itertools.count(<int>, <N>), <str>)];;list(itertools.repeat(<int>, <N>))
        list(itertools.starmap(operator.mul, enumerate(<row>)));;list(walk(<N>))
        sorted(<list[int]>, key=cmp_to_key(lambda a, b: a % 3 - b % 3))
        list(map(max, <row>, <row>));;list(map(operator.xor, <row>, map(operator.neg, <row>)))
        sorted(<row>, key=cmp_to_key(lambda a, b: 1 if a % 2 > b % 2 else -1), reverse=<bool>)
    """),
    "list[T]": _lines("""
        list(twice(<list[T]>));;list(itertools.chain(<list[T]>, <list[T]>))
        [noted(<T>), noted(<T>)]
        [v[-1] for v in itertools.combinations(<list[T]>[:3], 2)]
        list(twice(map(noted, <list[T]>)));;list(itertools.compress(<list[T]>, <list[U]>))
        list(itertools.islice(itertools.cycle(<list[T]>), 1, 6, abs(<N>)))
        list(itertools.dropwhile(lambda v: <B|v:T>, <list[T]>))
        list(itertools.filterfalse(None, <list[T]>))
        list(itertools.chain.from_iterable([<list[T]>, <list[T]>]))
    """),
    "list[float]": _lines("sorted(<list[float]>);;sorted(<list[float]>, key=abs)"),
    "list[O]": _lines("""
        ordered(<list[O]>, [None, noted][<N> % 2])
        heapq.nsmallest(<N>, <list[O]>);;sorted(<list[O]>, key=noted);;heapq.nlargest(2, <list[O]>)
        list(heapq.merge(sorted(<list[O]>), sorted(<list[O]>)))
    """),
    "set[K]": _lines("""
        set().union(*[<list[K]>, <list[K]>]);;set.intersection(<set[K]>, <set[K]>)
        <set[K]>.difference(<list[K]>, <set[K]>);;(<dict[K,T]>.keys() & <set[K]>)
        <set[K]>.symmetric_difference(<list[K]>)
    """),
    "dict[K,T]": _lines("{**<dict[K,T]>, <K>: <T>, **<dict[K,T]>};;(<dict[K,T]> | <dict[K,T]>)"),
    "O": _lines("noted(<O>)"),
    "T": _lines("applied(lambda v: <T|v:U>, <U>);;partial(first, <T>)(<U>)"),
}
"""More forms, for the programs that have `HEAD`."""
HEAD = """import bisect, decimal, heapq, itertools, math, operator, string, sys
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, cmp_to_key, lru_cache, partial, reduce
"""
HELPERS = {
    "noted": "def noted(v):\n print(v)\n return v",
    "first": "def first(v, *others):\n return v",
    "ordered(": "def ordered(items, key=None):\n return sorted(items, key=key)",
    "applied(": "def applied(f, v):\n return f(v)",
    "scaled(": "def scaled(v, /, *, by=1, plus=0):\n return v * by + plus",
    "twice(": "def twice(items):\n for v in items:\n  yield v\n  yield v",
    "walk(": "def walk(n):\n if n > 0:\n  yield from walk(n - 1)\n  yield n",
    "remembered(": "@cache\ndef remembered(n):\n print(n)\n return n and remembered(abs(n) - 1)",
    "recent": "@lru_cache(maxsize=2)\ndef recent(n):\n print(n)\n return -n",
    "SQUARES": "def squares(n):\n return [v * v for v in range(n)]\nSQUARES = squares(4)",
    "counter(": """def counter(n):
 def add(k):
  nonlocal n
  n += k
  return n
 add(1)
 return add""",
    "tidy(": """def tidy(items, k):
 try:
  for v in items:
   if v == k: return items.pop()
  return items[k]
 except IndexError:
  return -1
 finally:
  items.append(k)""",
    "longest(": """def longest(items):
 best, seen = 0, set(items)
 for v in seen:
  if v - 1 not in seen:
   n = 1
   while v + n in seen: n += 1
   best = max(best, n)
 return best""",
    "flat(": """def flat(*items):
 out = []
 for v in items:
  out += flat(*v) if isinstance(v, list) else [v]
 return out""",
}
"""What a program must define if it has the key in its text."""
TRIALS = ("", "", 'if __name__ == "__main__":\n    print(input())', "for i in []:\n    print(i)")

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
