"""What is taken out of texts before they are compared: whatever changes with time, and is no topic."""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from html.parser import HTMLParser

from mlosr._core.cache import stage
from mlosr._core.text import TEXT_COLUMNS
from mlosr._core.wording import counted
from mlosr.data.dataset import Dataset
from mlosr.data.feature_columns import as_strings, has_text, text_columns
from mlosr.data.feature_text import reporting
from mlosr.data.splits import MIN_TRAINING_ROWS

_SHARE_OF_A_TEMPLATE = 0.05
_FEWEST_ROWS_OF_A_TEMPLATE = 5
_FEWEST_ROWS_OF_A_CODE = 4

_HTML = re.compile(
    r"</[a-z][\w:]*>|<(?:br|hr|img|p|div)\b[^<>]*>|&(?:nbsp|amp|quot|lt|gt|#\d+);", re.IGNORECASE
)
_BLOCKS = frozenset(["br", "p", "div", "li", "tr", "td", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4"])

_MONTH = (
    r"(?:jan(?:uary?|vier)?|feb(?:ruary?)?|mar(?:ch|s|zo)?|apr(?:il)?|ma[yi]o?|jun[ei]?o?|jul[yi]?o?|aug(?:ust)?"
    r"|sept?(?:emb(?:er|re))?|o[ck]t(?:ob(?:er|re))?|nov(?:emb(?:er|re))?|de[cz](?:ember)?|märz|février|avril"
    r"|juin|juillet|août|décembre|enero|febrero|abril|agosto|septiembre|octubre|noviembre|diciembre)\b\.?"
)
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th|\.)?", r"(?:199\d|20[0-3]\d)"
# The lookaheads that open these patterns change no match. They spare most places the many alternatives.
_DATE = re.compile(
    r"(?<![a-z\d])(?=\D{0,26}+\d)"
    r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?,? )?(?:"
    rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]+(?:Z|[+-]\d\d:?\d\d)?)?|{_YEAR}年(?:\d\d?月(?:\d\d?日)?)?|\d\d?月\d\d?日"
    rf"|\d\d?([-/.])\d\d?\1{_YEAR}|\d\d?/\d\d?/\d\d"
    rf"|{_DAY}(?: of | de |[- ]){_MONTH}(?:,?(?: de |[- ]){_YEAR})?"
    rf"|{_MONTH} (?:{_DAY}\b(?:,? {_YEAR})?|{_YEAR})"
    r"|\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,2}[SD]?T)\b)?(?: ?[+-]\d\d:?\d\d)?"
    rf"|{_YEAR})(?![a-z\d])",
    re.IGNORECASE,
)
_VERSION = re.compile(
    r"(?=[v\d])(?<![a-z\d.])"
    r"(?:v?\d+(?:\.\d+){2,}|v\d+\.\d+|(?:(?<=version )|(?<=version: )|(?<=build ))\d[\d.]*)",
    re.IGNORECASE,
)
_BEFORE_A_CODE = re.compile(r"(?:error|code|status|exception|fault|http|port)s?\W{0,6}$", re.IGNORECASE)
_WITH_DIGITS = re.compile(r"\b[A-Za-z]*\d[A-Za-z\d]*")
_LETTERS_AND_DIGITS = (string.ascii_letters + string.digits).encode()
_MARKED = re.compile(
    r"(?=[\[【#tlc]|^)(?:\[([^\[\]\n]+)\]|【([^】\n]+)】|(?<!\w)#([\w-]+)|^\s*\(([^()\n]+)\)|^\s*([^:\n]{1,80}):(?=\s)"
    r"|\b(?:tags?|labels?|category|categories):[ \t]*([^\n]+))",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Compared:
    """The labelled rows and the batch without boilerplate."""

    labelled: Dataset
    batch: Dataset
    set_aside: dict[str, int]
    """For each kind of boilerplate, the number of texts that had some."""

    def sentence(self) -> str:
        kinds = [f"{kind} ({counted(count, 'text')})" for kind, count in self.set_aside.items()]
        return f"Set aside in comparing the texts: {', '.join(kinds)}." if kinds else ""


def without_boilerplate(labelled: Dataset, batch: Dataset) -> Compared:
    if not has_text(labelled.X):
        return Compared(labelled, batch, {})
    old, new, set_aside = labelled.X.copy(), batch.X.copy(), Counter[str]()
    names = list(old.columns[text_columns(old)])
    for name in names:
        texts, counts = clean_texts(
            [*as_strings(old[name]), *as_strings(new[name])], len(old), labelled.label_names
        )
        old[name], new[name] = texts[: len(old)], texts[len(old) :]
        set_aside.update(counts)
    # What is left of a text may be too short to look like one.
    old.attrs = new.attrs = old.attrs | {TEXT_COLUMNS: tuple(names)}
    return Compared(replace(labelled, X=old), replace(batch, X=new), dict(set_aside))


@stage
def clean_texts(
    texts: Sequence[str], n_labelled: int, tags: Sequence[str]
) -> tuple[list[str], dict[str, int]]:
    """The texts as they are compared, and the number of rows from which each kind of thing was taken.

    The first `n_labelled` texts are the labelled rows', and `tags` are their labels.
    """
    known = {tag.casefold() for tag in tags}
    steps: dict[str, Callable[[list[str]], list[str]]] = {
        "HTML": _each(_text_of_html),
        "tags written into the text": _each(lambda text: _without_tags(text, known)),
        "dates and times": _each(lambda text: _without(_DATE, text)),
        "version numbers": _each(lambda text: _without(_VERSION, text)),
        "lines that many rows share": lambda texts: _without_templates(texts, n_labelled),
        "the numbers in resent messages": lambda texts: _with_resent_alike(texts, n_labelled),
    }
    current, n_changed = list(texts), {}
    for kind, step in steps.items():
        cleaned = step(current)
        if count := sum(old != new for old, new in zip(current, cleaned, strict=True)):
            n_changed[kind] = count
        current = cleaned
    # Texts that are nothing but such things have nothing else to be compared by.
    if len(set(current[:n_labelled])) < MIN_TRAINING_ROWS:
        return list(texts), {}
    return current, n_changed


def _each(clean: Callable[[str], str]) -> Callable[[list[str]], list[str]]:
    return lambda texts: [clean(text) for text in reporting(texts)]


class _TextOfHtml(HTMLParser):
    """Collects the text that a browser would show."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self.parts.append(data)


def _text_of_html(text: str) -> str:
    if not _HTML.search(text):
        return text
    parser = _TextOfHtml()
    # Before Python 3.13, the parser raises on a marked section that it does not know.
    parser.feed(text.replace("<![", "<!-["))
    parser.close()
    return "".join(parser.parts).strip() or text


def _without_tags(text: str, known: set[str]) -> str:
    def unless_known(match: re.Match[str]) -> str:
        names = match[match.lastindex or 0].casefold().strip()
        are_known = names in known or {name.strip() for name in re.split("[,;|/]", names)} <= known
        return "" if are_known else match[0]

    return _MARKED.sub(unless_known, text)


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[0] if _is_code(match) else "", text)


def _is_code(number: re.Match[str]) -> bool:
    """Whether the words before a number call it an error code or the like, which can be a topic."""
    return bool(_BEFORE_A_CODE.search(number.string, max(number.start() - 20, 0), number.start()))


def _without_templates(texts: list[str], n_labelled: int) -> list[str]:
    """Drops each line that, digits aside, over 5% of either set's rows have. A row keeps at least one."""
    shapes = [
        [" ".join(re.sub(r"\d+", "0", line).casefold().split()) for line in text.splitlines()]
        if "\n" in text
        else []
        for text in reporting(texts)
    ]
    common: Counter[str] = Counter()
    for rows in (shapes[:n_labelled], shapes[n_labelled:]):
        least = max(_SHARE_OF_A_TEMPLATE * len(rows), _FEWEST_ROWS_OF_A_TEMPLATE)
        counts = Counter(shape for row in rows for shape in set(row) if shape)
        common.update({shape: count for shape, count in counts.items() if count > least})

    def cleaned(text: str, row: list[str]) -> str:
        if not any(shape in common for shape in row):
            return text
        lines = [(line, shape) for line, shape in zip(text.splitlines(), row, strict=True) if shape]
        own = [line for line, shape in lines if shape not in common]
        rarest, _ = min(lines, key=lambda pair: (common[pair[1]], -len(pair[1])))
        kept = "\n".join(own or [rarest])
        codes = [
            match[0] for match in _WITH_DIGITS.finditer(text) if _is_code(match) and match[0] not in kept
        ]
        return " ".join([kept, *codes])

    return list(map(cleaned, texts, shapes))


def _with_resent_alike(texts: list[str], n_labelled: int) -> list[str]:
    """Gives one wording to texts that differ only in numbers of their own. A number that recurs is a code."""
    distinct = set(texts)
    # Such texts share their spaces and signs, which long texts seldom do, and which is quick to see.
    signs = {text.encode("ascii", "ignore").translate(None, _LETTERS_AND_DIGITS) for text in distinct}
    if len(signs) == len(distinct):
        return texts
    counts = Counter(number for text in distinct for number in set(_WITH_DIGITS.findall(text)))

    def shape(text: str) -> str:
        return _WITH_DIGITS.sub(
            lambda match: match[0] if counts[match[0]] >= _FEWEST_ROWS_OF_A_CODE else "0", text
        )

    first: dict[str, str] = {}
    alike = [first.setdefault(shape(text), text) for text in reporting(texts)]
    return alike if len(set(alike[:n_labelled])) >= MIN_TRAINING_ROWS else texts
