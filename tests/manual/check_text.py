"""Checks the manual's links, and compares the names in it with the source's."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from pages import ROOT, Page, finish, read_manual

PRODUCT = ("compiler", "core", "include", "plugins", "support", "tools")
FOLDERS = (*PRODUCT, "bench", "debian", "examples", "packaging", "scripts", "tests")
OUR_NAME = r"\b(?:tornado|TORNADO)_\w+"
OTHERS_NAMES = {"cl_khr_fp16", "math.h", "vstore_half_r"}
Manual = dict[Path, Page]


def read_files(pattern: str, *folders: str) -> str:
    paths = (path for folder in folders for path in (ROOT / folder).rglob(pattern) if path.is_file())
    return "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)


def check_links(manual: Manual) -> Iterator[str]:
    for page in manual.values():
        for link in map(urlsplit, page.links()):
            if link.scheme:
                continue
            target = (page.path.parent / link.path).resolve() if link.path else page.path
            if not target.exists():
                yield f"{page}: the link {link.geturl()} leads to no file"
            elif link.fragment and (target not in manual or link.fragment not in manual[target].anchors()):
                yield f"{page}: the link {link.geturl()} leads to no heading"


def check_contents(manual: Manual) -> Iterator[str]:
    listed = {ROOT / link for link in manual[ROOT / "README.md"].links()} | {ROOT / "README.md"}
    return (f"README.md doesn't list {page}" for path, page in manual.items() if path not in listed)


def check_variables(manual: Manual) -> Iterator[str]:
    """A string that is one name in capitals is a variable, unless it is a macro of the headers."""
    macros = set(re.findall(r"#define (\w+)", read_files("*.h", "include")))
    strings = set(re.findall(r'"([A-Z_]+)"', read_files("*.[ch]", *PRODUCT)))
    page = manual[ROOT / "docs/environment.md"]
    for name in sorted(strings - macros - page.row_names()):
        if name.startswith("TORNADO_"):
            yield f"{page} has no row for the variable {name}"
    for name in sorted(page.row_names() - strings):
        yield f"{page} has a row for {name}, which the source doesn't read"


def check_enumerations(manual: Manual) -> Iterator[str]:
    headers = read_files("*.h", "include")
    for enumeration, name in {"tornado_status": "reliability.md", "tornado_metric": "performance.md"}.items():
        page = manual[ROOT / "docs" / name]
        (body,) = re.findall(rf"enum {enumeration} {{(.*?)}}", headers, re.DOTALL)
        for value in sorted(set(re.findall(r"^ +(\w+)", body, re.MULTILINE)) - page.row_names()):
            yield f"{page} has no row for {value}"


def check_functions_are_told(manual: Manual) -> Iterator[str]:
    """Names that end in _ are behind the macros. types.md goes by patterns, so its headers are left out."""
    headers = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("include/tornado/*.h"))
    public = re.findall(r"^(?:TORNADO_API [^(]*|#define )\b(tornado_\w*[^\W_])\(", headers, re.MULTILINE)
    told = {name for page in manual.values() for name in re.findall(OUR_NAME, page.text)}
    return (f"the manual doesn't tell of {name}" for name in sorted(set(public) - told))


def check_names_exist(manual: Manual) -> Iterator[str]:
    """Our names and paths between backticks. Macros make the names of vectors and views."""
    known = set(re.findall(OUR_NAME, read_files("*", *FOLDERS)))
    is_made = re.compile(r"tornado_(\w*_|[a-z]+\d+\w*|NAME\w*)").fullmatch
    for page in manual.values():
        for span in page.spans():
            for name in re.findall(OUR_NAME, span):
                if name not in known and not is_made(name):
                    yield f"{page}: the source has no {name}"
            is_path = re.fullmatch(rf"({'|'.join(FOLDERS)})/[\w./*-]*", span)
            if is_path and not any(ROOT.glob(span)):
                yield f"{page}: there is no {span}"


def check_internals_exist(manual: Manual) -> Iterator[str]:
    """Pages about the inside also name functions, and files by the ends of their paths."""
    words = set(re.findall(r"\w+", read_files("*.[ch]", *PRODUCT)))
    paths = [path.as_posix() for folder in PRODUCT for path in (ROOT / folder).rglob("*")]
    for page in (manual[ROOT / "docs" / name] for name in ("architecture.md", "schedules.md")):
        for span in sorted(set(page.spans()) - OTHERS_NAMES):
            if re.fullmatch(r"[a-z]+_\w+", span) and span not in words:
                yield f"{page}: the source has no {span}"
            is_file = re.fullmatch(r"[\w/]+\.[ch]", span)
            if is_file and not any(path.endswith(f"/{span}") for path in paths):
                yield f"{page}: there is no {span}"


def main() -> None:
    manual = read_manual()
    checks = (
        check_links,
        check_contents,
        check_variables,
        check_enumerations,
        check_functions_are_told,
        check_names_exist,
        check_internals_exist,
    )
    finish(fault for check in checks for fault in check(manual))


if __name__ == "__main__":
    main()
