"""Reads the manual's Markdown, for check_code.py and check_text.py."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Block:
    """A block of code. `label` has the words after its opening fence."""

    path: Path
    line: int
    label: list[str]
    text: str

    def __str__(self) -> str:
        return f"{self.path.relative_to(ROOT)}:{self.line}"


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text(encoding="utf-8")
        self.tokens = MarkdownIt("commonmark").enable("table").parse(self.text)

    def __str__(self) -> str:
        return str(self.path.relative_to(ROOT))

    def blocks(self) -> list[Block]:
        return [
            Block(self.path, token.map[0] + 1, token.info.split(), token.content)
            for token in self.tokens
            if token.map and token.type in ("fence", "code_block", "html_block")
        ]

    def inlines(self, *kinds: str) -> Iterator[Token]:
        return (child for token in self.tokens for child in token.children or [] if child.type in kinds)

    def spans(self) -> list[str]:
        """What stands between backticks."""
        return [token.content for token in self.inlines("code_inline")]

    def links(self) -> list[str]:
        return [str(t.attrGet("href") or t.attrGet("src")) for t in self.inlines("link_open", "image")]

    def contents_after(self, *kinds: str) -> list[str]:
        """The text that follows each run of these tokens."""
        types = tuple(token.type for token in self.tokens)
        return [
            self.tokens[end].content
            for end in range(len(kinds), len(types))
            if types[end - len(kinds) : end] == kinds
        ]

    def anchors(self) -> list[str]:
        """As GitHub makes them from the headings."""
        titles = self.contents_after("heading_open")
        return [re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles]

    def row_names(self) -> set[str]:
        """The names in capitals that the first column of its tables has."""
        return set(re.findall(r"`([A-Z_]+)`", " ".join(self.contents_after("tr_open", "td_open"))))


def read_manual() -> dict[Path, Page]:
    paths = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
    return {path: Page(path) for path in paths}


def finish(faults: Iterable[str]) -> None:
    sys.exit("\n".join(faults) or None)
