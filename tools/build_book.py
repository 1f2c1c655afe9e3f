"""Build the HTML book in `build/book`, without running any notebook.

    uv run --group book python tools/build_book.py

The pages are gathered in a temporary copy of the repository's layout, so that relative links
mean what they mean on a git host. A warning fails the build, and leaves the last book as it was.
"""

import inspect
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from itertools import groupby
from pathlib import Path

import nbformat
from build_notebooks import NOTEBOOKS, SOLUTION
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from sphinx.cmd.build import build_main

import mixtest

ROOT = NOTEBOOKS.parent
BOOK = ROOT / "build" / "book"
LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+(?=(?:#[^)\s]*)?\))")
# A printed line of fewer words is left unwrapped.
PROSE_WORDS = 7
PREFACE = """
## This book

The chapters are the course's notebooks, with their output. Hints and solutions are folded away, so
that you can try each exercise first. A widget appears as a still of its first view: open the
notebook in JupyterLab to move its controls. The manual comes before the chapters, and the
reference after them.
"""


def staged(path: Path) -> Path:
    """Where a file of the repository lies among the book's sources."""
    if path == ROOT / "README.md":
        return Path("index.md")
    if path in (NOTEBOOKS, NOTEBOOKS / "solutions"):
        return staged(min(NOTEBOOKS.glob("solutions/*.ipynb")))
    if path.parent == NOTEBOOKS:
        path = NOTEBOOKS / "solutions" / path.name
    return path.relative_to(ROOT)


def relink(text: str, page: Path, source: Path) -> str:
    """Point links at the book's pages, and bring along the pictures and scripts that they name."""

    def follow(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if not (target.exists() and target.is_relative_to(ROOT)):
            return link[0]  # Sphinx reports it.
        copy = source / staged(target)
        if target.is_file() and target.suffix not in (".md", ".ipynb"):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(target, copy)
        return Path(os.path.relpath(copy, (source / staged(page)).parent)).as_posix()

    return LINK.sub(follow, text)


def is_prose(line: str) -> bool:
    """Whether a line of output is a sentence. A table's row is short, or padded into columns."""
    return len(line.split()) >= PROSE_WORDS and "  " not in line.strip()


def as_html(text: str) -> nbformat.NotebookNode:
    """Printed text whose sentences wrap, while its tables keep their columns and scroll."""
    blocks = (
        f'<pre class="{"prose" if prose else "rows"}">\n{escape(chr(10).join(lines))}</pre>'
        for prose, lines in groupby(text.splitlines(), is_prose)
    )
    html = f'<div class="printed tex2jax_ignore">{"".join(blocks)}</div>'
    return new_output("display_data", {"text/html": html})


def shown(cell: nbformat.NotebookNode) -> Iterator[nbformat.NotebookNode]:
    """A cell's outputs, with the sentence that a widget's picture would otherwise hide."""
    for output in cell.outputs:
        data = output.get("data") or {"text/plain": output.get("text", "")}
        is_text = data.keys() == {"text/plain"}
        if not is_text:
            yield output
        if is_text or ("_widget(" in cell.source and "image/png" in data):
            yield as_html(data["text/plain"])


def fold_solutions(cells: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """Show the student's blank for each code exercise, and fold every answer beneath it."""
    marked = []
    for cell in cells:
        blank = SOLUTION.sub(r"\1return ...", cell.source)
        tagged, has_blank = "solution" in cell.metadata.get("tags", []), blank != cell.source
        if has_blank and not tagged:
            marked.append((False, new_code_cell(blank)))
        if has_blank:
            cell.source = re.sub(r"(?m)^ *# (BEGIN|END) SOLUTION\n?", "", cell.source)
        cell.source = cell.source.removeprefix("**Solution.**").lstrip(" ")
        marked.append((tagged or has_blank, cell))

    folded = []
    for hidden, run in groupby(marked, key=lambda pair: pair[0]):
        group = [cell for _, cell in run]
        if hidden:
            opening = new_markdown_cell('<details class="solution"><summary>Solution</summary>')
            group = [opening, *group, new_markdown_cell("</details>")]
        folded += group
    return folded


def chapter(path: Path, source: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, path, source)
        elif cell.cell_type == "code":
            cell.outputs = list(shown(cell))
    notebook.cells = fold_solutions(notebook.cells)
    return nbformat.writes(notebook)


def class_entry(name: str, kind: type) -> str:
    """A class with its documented members, less those that its docstring or `Family` describes."""
    attributes = (inspect.getdoc(kind) or "").partition("Attributes\n---")[2]
    skip = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^(\w[\w, ]*) : ", attributes))))
    is_family = issubclass(kind, mixtest.Family) and kind is not mixtest.Family
    if is_family:
        skip |= {*dir(mixtest.Family), *mixtest.Family.__annotations__}
    # Results are made by the library, so their constructors are of no use to a reader.
    is_result = bool(attributes) and kind is not mixtest.Mixture
    lines = [f".. autoclass:: {name}{'()' if is_result else ''}"]
    lines += ["   :members:", "   :inherited-members:"]
    if skip:
        lines.append(f"   :exclude-members: {', '.join(sorted(skip))}")
    if is_family:
        lines += ["", "   It also has the methods and attributes of `Family`."]
    return "\n".join(lines)


def reference() -> dict[str, str]:
    """The pages of the reference, with a section for each public name."""
    pages: dict[str, list[str]] = {"Functions": [], "Classes": [], "Families": [], "Data sets": []}
    for module in (mixtest, mixtest.datasets):
        for name in module.__all__:
            member = getattr(module, name)
            if member is mixtest.datasets:
                continue
            if inspect.isclass(member):
                is_family = issubclass(member, mixtest.Family) or name.startswith("Multivariate")
                title = "Families" if is_family else "Classes"
                entry = class_entry(name, member)
            else:
                title = "Functions" if module is mixtest else "Data sets"
                entry = f".. auto{'function' if callable(member) else 'data'}:: {name}"
            heading = f"{name}\n{'-' * len(name)}"
            pages[title].append(f"{heading}\n\n.. currentmodule:: {module.__name__}\n\n{entry}")

    credits = (
        f"``{name}``\n   " + mixtest.datasets.describe(name).replace("\n", " ")
        for name in (*mixtest.datasets.names(), "penguins")
    )
    pages["Data sets"].insert(0, ".. automodule:: mixtest.datasets")
    pages["Data sets"] += ["The data\n--------", *credits]
    return {
        f"reference/{title.lower().replace(' ', '')}.rst": "\n\n".join(
            [f"{title}\n{'=' * len(title)}", *entries, ""]
        )
        for title, entries in pages.items()
    }


def gather(source: Path) -> None:
    """Write the book's sources."""

    def markdown(*paths: Path) -> dict[str, str]:
        return {staged(p).as_posix(): relink(p.read_text("utf-8"), p, source) for p in paths}

    # The README's table of the manual gives the order of its pages.
    contents = (ROOT / "README.md").read_text("utf-8").partition("\n## Manual\n")[2]
    manual = [ROOT / link for link in LINK.findall(contents) if link.startswith("docs/")]
    solved = sorted(NOTEBOOKS.glob("solutions/*.ipynb"))
    parts = {
        "Manual": markdown(*manual),
        "Course": {staged(path).as_posix(): chapter(path, source) for path in solved},
        "Projects": markdown(*sorted(NOTEBOOKS.glob("assessment/projects/*.md"))),
        "Reference": reference(),
        "Development": markdown(ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"),
    }
    pages = markdown(ROOT / "README.md")
    pages["index.md"] += PREFACE
    for caption, part in parts.items():
        entries = "\n".join(part)
        pages["index.md"] += (
            f"\n```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n{entries}\n```\n"
        )
        pages |= part
    for name, text in pages.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, "utf-8")

    mathjax = Path(str(files("jupyter_server_mathjax"))) / "static"
    unused = shutil.ignore_patterns("localization", "SVG")
    shutil.copytree(mathjax, source / "_static" / "mathjax", ignore=unused)
    shutil.copy(ROOT / "docs" / "book.css", source / "_static")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        source, html = work / "source", work / "html"
        gather(source)
        options = ["--quiet", "--fail-on-warning", "--conf-dir", ROOT / "docs"]
        options += ["--doctree-dir", work / "doctrees"]
        options += ["--define", f"html_static_path={source / '_static'}"]
        if status := build_main([*map(str, options), str(source), str(html)]):
            print(f"The build failed. {BOOK} is unchanged.", file=sys.stderr)
            return status
        if BOOK.exists():
            shutil.rmtree(BOOK)
        shutil.copytree(html, BOOK)
    print(BOOK / "index.html")
    return 0


if __name__ == "__main__":
    sys.exit(main())
