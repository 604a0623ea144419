"""Markdown and HTML from anyone, as HTML that runs no script and fetches nothing."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Past these sizes text is shown as it was typed, because parsers slow down on long or deep input.
_LONGEST_MARKDOWN = 20_000
_LONGEST_FORMULA = 2_000
_MOST_TAGS = 10_000
_MOST_DISPLAYED_FORMULAS = 200
# An HTML parser opens each of these again in every paragraph, for as long as it is left unclosed.
_REOPENED = re.compile(r"(?i)<(?:[abisu]|big|code|em|font|nobr|small|strike|strong|tt)\b")
_MOST_ELEMENTS = 500_000
_MACRO = re.compile(r"\\(def|let|(re)?new[a-z]+|DeclareMathOperator)\b")
# What opens a formula and what is money follows Pandoc's rule: a formula has no space just inside
# its dollar signs, and no digit after the second. We also let `$ x^2 $` pass, for its LaTeX signs,
# and take no sign that ends a word, as in `5$` or R's `d$x`, unless it starts a power: `R$^2$`.
_OPENING = r"(?:(?<![^\W_])\$|\$(?=[\^_]))"
_AMOUNT_THEN_WORDS = r"[\d.,]+\s+[a-z]{2,}\s"
_TIGHT = rf"(?!{_AMOUNT_THEN_WORDS})(?![\s,;:)])(?:\\.|[^$\\])+(?<![\s(])"
_SPACED = rf" (?!{_AMOUNT_THEN_WORDS})(?=[^$]*[\\^_=])[^$]+ "
_FORMULA = re.compile(rf"\$\$|{_OPENING}(?:{_TIGHT}|{_SPACED})\$(?!\d)")
_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]*")

_TEXT_TAGS = """a b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li
    ol p pre s small span strong sub sup table tbody td tfoot th thead tr u ul"""
_UNKNOWN_TAG = re.compile(rf"(?i)<(?!/?({'|'.join(_TEXT_TAGS.split())})(\s*/?>|\s+[\w-]+=))")
_MATH_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle
    msub msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = """accent alttext columnalign display displaystyle fence form linethickness
    lspace mathvariant maxsize minsize rspace stretchy width"""
_ATTRIBUTES = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()} | {
    "a": {"href"},
    "img": {"alt", "src"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}


def _safe_address(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if _IMAGE.fullmatch(value) else None
    if attribute == "href":
        return value if value.startswith(("https://", "http://")) else None
    return value


_cleaner = nh3.Cleaner(
    tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
    attributes=_ATTRIBUTES,
    attribute_filter=_safe_address,
    url_schemes={"data", "http", "https"},
)


def clean(html: str, source: str = "") -> str:
    """HTML with only text, tables, maths, web links and embedded pictures left in it.

    If it has too many tags, it is shown as text, or the `source` that it was made from is.

    >>> clean('<b onclick="steal()">x</b><script>steal()</script>')
    '<b>x</b>'
    """
    tags = html.count("<")
    if tags <= _MOST_TAGS and tags * len(_REOPENED.findall(html)) <= _MOST_ELEMENTS:
        cleaned = _cleaner.clean(html)
        if cleaned.count("<") <= 4 * tags:
            return cleaned
    return preformatted(source or html)


def preformatted(text: str) -> str:
    """Text shown exactly as it is."""
    return f"<pre>{escape(text)}</pre>"


def picture(mime: str, encoded: object) -> str:
    """The address of a base64 picture, or "" if it is not one; as an image, SVG runs no script."""
    lines = encoded if isinstance(encoded, list) else [encoded]
    text = "".join(line for line in lines if isinstance(line, str))
    address = f"data:{mime};base64,{text}".replace("\n", "")
    return address if _IMAGE.fullmatch(address) else ""


def markdown_html(text: str, attachments: Mapping[str, Any] | None = None) -> str:
    """Markdown as clean HTML, with its maths as MathML and each pasted picture embedded once."""
    if len(text) > _LONGEST_MARKDOWN or text.count("$$") > 2 * _MOST_DISPLAYED_FORMULAS:
        return preformatted(text)
    if not attachments:
        return _plain_markdown(text)
    pictures = {
        _markdown.normalizeLink(name): picture(*next(iter(bundle.items())))
        for name, bundle in attachments.items()
        if isinstance(bundle, dict) and bundle
    }
    html = _markdown.render(text)
    html = re.sub(r'(?<=src=")attachment:([^"]*)', lambda found: pictures.pop(found[1], ""), html)
    return clean(html, text)


@lru_cache(maxsize=4096)
def _plain_markdown(text: str) -> str:
    return clean(_markdown.render(text), text)


def _mathml(latex: str, options: Mapping[str, bool]) -> str:
    # A macro can expand without end.
    if len(latex) <= _LONGEST_FORMULA and not _MACRO.search(latex):
        try:
            mathml = convert(latex, display="block" if options["display_mode"] else "inline")
            return mathml.replace("<math ", f'<math alttext="{escape(latex)}" ', 1)
        except Exception:  # The converter has an exception of its own for each kind of typo.
            pass
    return f"<code>{escape(latex)}</code>"


def _currency(state: StateInline, silent: bool) -> bool:
    r"""Keep as text a dollar sign that opens no formula.

    >>> markdown_html("From $420 to $240, or 5$ and 6$.")
    '<p>From $420 to $240, or 5$ and 6$.</p>\n'
    """
    if state.src[state.pos] != "$" or _FORMULA.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


def _known_tags(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Keep as words what only looks like a tag, as in `x<y and y>0`, which cleaning would drop."""
    return _UNKNOWN_TAG.sub("&lt;", tokens[index].content)


_markdown = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    # One long address, referred to many times, would swell without limit.
    .disable("reference")
    .use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)
)
_markdown.inline.ruler.before("math_inline", "currency", _currency)
_markdown.add_render_rule("html_inline", _known_tags)
_markdown.add_render_rule("html_block", _known_tags)
