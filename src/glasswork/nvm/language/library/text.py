"""Finding pieces of text, by delimiters and by runs of one class of characters.

An `index` counts occurrences as Python counts items: 0 is the first and -1 the last.
"""

ACCENTED_LETTERS = (
    "ÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜÝàáâãäåçèéêëìíîïñòóôõöùúûüýÿĀāĂăĄąĆćĈĉĊċČčĎďĒēĔĕĖėĘęĚěĜĝĞğĠġĢ"
    "ģĤĥĨĩĪīĬĭĮįİĴĵĶķĹĺĻļĽľŃńŅņŇňŌōŎŏŐőŔŕŖŗŘřŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŲųŴŵŶŷŸŹźŻżŽžȘșȚțØøŁłĐđ"
)
PLAIN_LETTERS = (
    "AAAAAACEEEEIIIINOOOOOUUUUYaaaaaaceeeeiiiinooooouuuuyyAaAaAaCcCcCcCcDdEeEeEeEeEeGgGgGgG"
    "gHhIiIiIiIiIJjKkLlLlLlNnNnNnOoOoOoRrRrRrSsSsSsSsTtTtUuUuUuUuUuUuWwYyYZzZzZzSsTtOoLlDd"
)


def is_combining(char: str) -> bool:
    """Whether a character is an accent or a vowel sign, and so part of the letter before it."""
    code = ord(char)
    if code < 0x300 or char.isalnum():
        return False
    if code <= 0x36F or 0x5B0 <= code <= 0x5BD or 0x64B <= code <= 0x65F:  # To Hebrew and Arabic.
        return True
    return 0x900 <= code <= 0xECE and char not in "।॥฿"  # From Devanagari to Lao.


def without_accents(text: str) -> str:
    """The text with the accents taken off the Latin letters of European languages.

    >>> without_accents("Łódź café")
    'Lodz cafe'
    """
    letters: list[str] = []
    for char in text:
        place = ACCENTED_LETTERS.find(char) if char > "~" else -1
        if not 0x300 <= ord(char) <= 0x36F:
            letters.append(char if place < 0 else PLAIN_LETTERS[place])
    return "".join(letters)


def kind_marks(text: str, kind: str) -> list[bool]:
    """For each character, whether it may stand in a run of this kind."""
    if kind == "digits":
        return [char.isdecimal() for char in text]
    if kind == "letters":
        return [char.isalpha() or (char > "~" and is_combining(char)) for char in text]
    if kind == "letters or digits":
        return [char.isalnum() or (char > "~" and is_combining(char)) for char in text]
    if kind == "capitals":
        return [char.isupper() for char in text]
    if kind == "small letters":
        return [char.islower() for char in text]
    return [not char.isspace() for char in text]


def plain_spans(text: str, kind: str) -> list[tuple[int, int]]:
    """The start and end of each longest run of characters of one kind."""
    spans: list[tuple[int, int]] = []
    start = -1
    for position, marked in enumerate(kind_marks(text, kind)):
        if marked:
            if start < 0:
                start = position
        elif start >= 0:
            spans.append((start, position))
            start = -1
    if start >= 0:
        spans.append((start, len(text)))
    return spans


def plain_runs(text: str, kind: str) -> list[str]:
    """The text of each of the `plain_spans`."""
    return [text[start:end] for start, end in plain_spans(text, kind)]


def number_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each number, with its minus sign and the marks between its digits."""
    spans: list[tuple[int, int]] = []
    for start, end in plain_spans(text, "digits"):
        first = start
        if len(spans) > 0 and spans[-1][1] == start - 1:
            if text[start - 1] == "." or (text[start - 1] == "," and end - start == 3):
                first = spans.pop()[0]
        elif start > 0 and text[start - 1] == "-" and (start == 1 or not text[start - 2].isalnum()):
            first = start - 1
        spans.append((first, end))
    return spans


def capitalised_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each run of small letters together with the capital before it."""
    spans = plain_spans(text, "small letters")
    return [(start - 1, end) for start, end in spans if start > 0 and text[start - 1].isupper()]


def run_spans(text: str, kind: str) -> list[tuple[int, int]]:
    """The start and end of each run that `find_runs` gives."""
    if kind == "number":
        return number_spans(text)
    if kind == "capitalised":
        return capitalised_spans(text)
    return plain_spans(text, kind)


def find_runs(text: str, kind: str) -> list[str]:
    """The longest runs of one kind.

    The kinds are "digits", "letters", "letters or digits", "capitals", "small letters",
    "non-spaces", "number" and "capitalised".

    >>> find_runs("Apollo 11, 1969", "digits"), find_runs("redFoxCub", "capitalised")
    (['11', '1969'], ['Fox', 'Cub'])
    """
    return [text[start:end] for start, end in run_spans(text, kind)]


def before_run(text: str, kind: str, index: int = 0) -> str:
    """The text before a run."""
    return text[: run_spans(text, kind)[index][0]]


def through_run(text: str, kind: str, index: int = 0) -> str:
    """The text up to the end of a run."""
    return text[: run_spans(text, kind)[index][1]]


def from_run(text: str, kind: str, index: int = 0) -> str:
    """The text from the start of a run."""
    return text[run_spans(text, kind)[index][0] :]


def after_run(text: str, kind: str, index: int = 0) -> str:
    """The text after a run."""
    return text[run_spans(text, kind)[index][1] :]


def delimiter_spans(text: str, delimiter: str) -> list[tuple[int, int]]:
    """The start and end of each occurrence of a delimiter."""
    spans: list[tuple[int, int]] = []
    end = 0
    for field in text.split(delimiter)[:-1]:
        start = end + len(field)
        end = start + len(delimiter)
        spans.append((start, end))
    return spans


def text_before(text: str, delimiter: str, index: int = 0) -> str:
    """The text before an occurrence of a delimiter.

    >>> text_before("a/b/c", "/", -1)
    'a/b'
    """
    return text[: delimiter_spans(text, delimiter)[index][0]]


def text_after(text: str, delimiter: str, index: int = 0) -> str:
    """The text after an occurrence of a delimiter.

    >>> text_after("a/b/c", "/")
    'b/c'
    """
    return text[delimiter_spans(text, delimiter)[index][1] :]


def words_with(text: str, part: str) -> list[str]:
    """The words that hold a part.

    >>> words_with("see #maps and #charts", "#")
    ['#maps', '#charts']
    """
    return [word for word in text.split() if part in word]


def headline(text: str, small_words: str) -> str:
    """Each word with a capital, but for the small words after the first.

    >>> headline("the fox and the ferry", "a and of the")
    'The Fox and the Ferry'
    """
    words = text.lower().split(" ")
    small = small_words.split()
    return " ".join([w if k > 0 and w in small else w.capitalize() for k, w in enumerate(words)])


def in_group(cells: list[str], groups: list[str], group: str) -> list[str]:
    """The cells of a column in the rows of one group."""
    return [cell for cell, own in zip(cells, groups) if own == group]
