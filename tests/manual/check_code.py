"""Compiles each block of C in the manual, and runs those that are programs.

Usage: check_code.py TORNADO_CC. docs/testing.md has the rules for blocks.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pages import ROOT, Block, finish, read_manual

CONTEXT = Path(__file__).resolve().with_name("context.h")
# A task with OpenMP's directives needs no -fopenmp, but the host's compiler warns of them without it.
FLAGS = ["-Wall", "-Wextra", "-Werror", "-O2", "-fopenmp", f"-I{ROOT}"]
OTHER_LANGUAGES = {"cmake", "ini", "json", "make", "meson", "sh", "text"}
LOOKS_LIKE_C = re.compile(r"#include|TORNADO_TASK\b|\btornado_\w+\(.*\);")
OPENS_A_DEFINITION = re.compile(r"^(#include|TORNADO_TASK|static|typedef|void)\b", re.MULTILINE)


def is_program(block: Block) -> bool:
    return "int main(" in block.text


def in_context(block: Block) -> str:
    """A fragment is definitions, statements, or both with a line of three dots between them."""
    definitions, dots, statements = block.text.partition("\n...\n")
    if not dots and not OPENS_A_DEFINITION.search(definitions):
        definitions, statements = "", definitions
    context = "" if definitions.startswith("#include") else f'#include "{CONTEXT}"\n'
    return f"{context}{definitions}\nvoid fragment(void)\n{{\n{statements}}}\n"


def run(command: list[str], folder: str, settings: list[str]) -> tuple[bool, str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TORNADO_")}
    environment |= {"TORNADO_DEVICE": "cpu", "TORNADO_CACHE_DIR": folder}
    environment |= dict(setting.split("=", 1) for setting in settings)
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return done.returncode == 0, done.stdout


def matches(expected: str, printed: str) -> bool:
    """Three dots stand for any part of a line."""
    return re.fullmatch(".*".join(map(re.escape, expected.split("..."))), printed) is not None


def check_c(block: Block, output: Block | None, compiler: str) -> Iterator[str]:
    name = block.label[1] if len(block.label) > 1 else "fragment.c"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(block.text if is_program(block) else in_context(block))
        product = ["-o", "program", "-lm"] if is_program(block) else ["-c"]
        succeeded, printed = run([compiler, *FLAGS, name, *product], folder, [])
        if succeeded and is_program(block):
            succeeded, printed = run(["./program"], folder, output.label[2:] if output else [])
    should_succeed = not output or output.label[1] == "output"
    if succeeded != should_succeed:
        yield f"{block}: this {'should fail' if succeeded else 'fails'}:\n{printed}"
    elif not matches(output.text if output else "", printed):
        yield f"{output or block}: what is printed differs:\n{printed}"


def check_blocks(blocks: list[Block], compiler: str) -> Iterator[str]:
    while blocks:
        block = blocks.pop(0)
        language = block.label[0] if block.label else ""
        if language == "c":
            has_output = blocks and blocks[0].label[:2] in (["text", "output"], ["text", "error"])
            yield from check_c(block, blocks.pop(0) if has_output else None, compiler)
        elif language not in OTHER_LANGUAGES or len(block.label) > 1:
            yield f"{block}: a block needs a fence with a known language, and output must follow its C"
        elif LOOKS_LIKE_C.search(block.text):
            yield f"{block}: this looks like C, so label it c"


def main() -> None:
    compiler = os.path.abspath(sys.argv[1])
    finish(fault for page in read_manual().values() for fault in check_blocks(page.blocks(), compiler))


if __name__ == "__main__":
    main()
