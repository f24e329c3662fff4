"""The manual's links lead somewhere, and the messages that it quotes are still the ones that users see."""

import ast
import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.lab.layout import CHECKOUT

MARKDOWN = MarkdownIt("commonmark").enable("table")
PAGES = sorted(
    [
        *CHECKOUT.glob("*.md"),
        *(page for folder in ("awx", "docs", "examples", "roles") for page in (CHECKOUT / folder).rglob("*.md")),
    ]
)
# A word in capitals stands for a value, except for these, which the messages really have.
PLACEHOLDER = re.compile(r"\b(?!(?:API|CRUSH|OSD|PATH|SOPS|YAML)\b)[A-Z]+\b")


@cache
def tokens_of(page):
    return MARKDOWN.parse(page.read_text())


def texts_after(page, opening):
    """The first text after each token of that type: a heading's words, or a row's first cell."""
    is_wanted = False
    for token in tokens_of(page):
        if token.type == opening:
            is_wanted = True
        elif is_wanted and token.type == "inline":
            is_wanted = False
            yield token


def anchors_of(page):
    """As GitHub makes them. A heading that is repeated gets a number."""
    seen = Counter()
    for heading in texts_after(page, "heading_open"):
        text = "".join(part.content for part in heading.children)
        anchor = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def links_of(page):
    for token in tokens_of(page):
        for part in token.children or ():
            if link := part.attrGet("href") or part.attrGet("src"):
                yield link


def is_broken(page, link):
    address = urlsplit(link)
    if address.scheme:
        return False
    target = page.parent / unquote(address.path) if address.path else page
    if not address.fragment:
        return not target.exists()
    return not target.is_file() or unquote(address.fragment) not in anchors_of(target)


def quoted_messages(page):
    """The first cell of every row but the tables' headings."""
    cells = [cell.content for cell in texts_after(page, "tr_open")]
    return [cell.strip("`") for cell in cells if cell != "message"]


def literals_of(source):
    """Python joins a message that is split over lines. Docstrings are no messages."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [node.value for node in constants if isinstance(node.value, str)]


def missing_words(message, literals):
    fixed_parts = [part.strip() for part in PLACEHOLDER.split(message)]
    return [part for part in fixed_parts if not any(part in literal for literal in literals)]


def test_every_relative_link_and_anchor_resolves():
    links = [(page, link) for page in PAGES for link in links_of(page)]
    assert links
    broken = [f"{page.relative_to(CHECKOUT)}: {link}" for page, link in links if is_broken(page, link)]
    assert not broken, "\n".join(broken)


def test_every_message_in_troubleshooting_is_still_in_the_code():
    # The files in modules/ are documentation, which may go on quoting a message that is gone.
    files = [file for file in (CHECKOUT / "plugins").rglob("*.py") if file.parent != CHECKOUT / "plugins/modules"]
    literals = [literal for file in files for literal in literals_of(file.read_text())]
    messages = quoted_messages(CHECKOUT / "docs/troubleshooting.md")
    assert messages
    gone = [f"{words!r} of {message!r}" for message in messages for words in missing_words(message, literals)]
    assert not gone, "\n".join(gone)


def test_a_missing_file_or_anchor_is_noticed(tmp_path):
    (tmp_path / "other.md").write_text("# Ceph's `disks`\n\n```sh\n# a comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Here\n\n[a](#here) [b](other.md#cephs-disks) [c](https://example.com/x) `[d](code.md)`\n"
        "[e](#there) [f](gone.md) ![g](gone.png)\n\n| h |\n|---|\n| [i](other.md#a-comment) |\n"
    )
    broken = [link for link in links_of(page) if is_broken(page, link)]
    assert broken == ["#there", "gone.md", "gone.png", "other.md#a-comment"]


def test_a_reworded_message_is_noticed():
    literals = literals_of('"""It is too small."""\nraise Refusal(f"the OSD {name} is "\n  "too full")')
    assert missing_words("the OSD NAME is too full", literals) == []
    assert missing_words("the OSD NAME is too small", literals) == ["is too small"]
    assert missing_words("the disk NAME is too full", literals) == ["the disk"]


def test_every_source_file_that_the_manual_names_exists():
    named = {
        path
        for page in ("guarantees.md", "architecture.md")
        for path in re.findall(r"`(_\w+/[\w/]+\.py)`", (CHECKOUT / "docs" / page).read_text())
    }
    assert "_ceph/restarts/gates.py" in named
    assert [path for path in named if not (CHECKOUT / "plugins/module_utils" / path).exists()] == []
