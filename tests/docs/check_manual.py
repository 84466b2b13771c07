"""Compiles the snippets of the README and docs/, and follows their links: check_manual.py CC CXX"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*\n", re.MULTILINE)
FUNCTION = re.compile(r"^(?:static )?(?:void|int) \w+\(.*?^}\n", re.MULTILINE | re.DOTALL)


def source_of(language: str) -> str:
    """All snippets of a language as one file, with loose statements put in a function."""
    parts = []
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in FENCE.finditer(text):
            if block[1] != language:
                continue
            line = text.count("\n", 0, block.start()) + 2
            code = block[2]
            parts += [f'#line {line} "{page}"\n', *INCLUDE.findall(code), *FUNCTION.findall(code)]
            parts.append(f"void snippet_{len(parts)}(void) {{\n{FUNCTION.sub('', INCLUDE.sub('', code))}}}\n")
    if not parts:
        sys.exit(f"no {language} snippet was found")
    return "".join(parts)


def compiles(command: list[str], name: str, source: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(source, encoding="utf-8")
        paths = [f"-I{ROOT / 'include'}", f"-I{ROOT / 'tests'}"]
        return subprocess.run([*command, *paths, name], cwd=folder, check=False).returncode == 0


def prose_of(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links() -> list[str]:
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!\w+://)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page}: the link to {path}#{anchor} leads nowhere")
    return broken


def main(c_compiler: str, cpp_compiler: str) -> int:
    context = '#include "docs/context.hpp"\n'
    c_context = "#include <joules/joules.h>\nvoid parse(void);\n"
    passed = [
        compiles([cpp_compiler, "-std=c++20", "-fsyntax-only"], "manual.cpp", context + source_of("cpp")),
        compiles([c_compiler, "-std=c99", "-Werror", "-fsyntax-only"], "manual.c", c_context + source_of("c")),
    ]
    if shutil.which("nvcc"):
        passed.append(compiles(["nvcc", "-std=c++17", "-cuda"], "manual.cu", context + source_of("cuda")))
    else:
        print("skipped: the CUDA snippets, since nvcc is not installed")
    broken = broken_links()
    print("\n".join(broken))
    return 0 if all(passed) and not broken else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
