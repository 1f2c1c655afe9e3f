"""The documentation is complete, its links resolve, and its examples are true."""

import ast
import inspect
import pydoc
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from numpydoc.docscrape import NumpyDocString

import mixtest as mt

ROOT = Path(__file__).resolve().parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]
#: The pages whose examples state their results. The rest need a file, a cluster or minutes.
WITH_RESULTS = [
    ROOT / "README.md",
    *(
        ROOT / "docs" / f"{name}.md"
        for name in ("decisions", "dimensions", "modes", "recording", "screening")
    ),
]
PUBLIC = {name: getattr(module, name) for module in (mt, mt.datasets) for name in module.__all__}
#: Their methods are for the fitting code to call, and for a new family to override.
FOR_NEW_FAMILIES = (mt.Family, mt.Parameter, mt.Support)
#: Users are handed these, and do not construct them.
RESULTS = {"Fit", "OrderTest", "ScoreTest", "Selection", "StandardErrors", "Windows"}
STATISTICAL = {
    "addition_test",
    "divergence",
    "fisher_information",
    "fit",
    "integration_bounds",
    "log_envelope",
    "order_test",
    "power",
    "select_order",
    "splitting_test",
}


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)\n```", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def documented():
    """The public classes and functions, and the classes' public methods."""
    for name, thing in PUBLIC.items():
        if callable(thing):
            yield name, thing
        if inspect.isclass(thing) and not issubclass(thing, FOR_NEW_FAMILIES):
            for own, method in inspect.getmembers(thing, inspect.isroutine):
                ours = callable(method) and getattr(method, "__module__", "") == "mixtest"
                if ours and not own.startswith("_"):
                    yield f"{name}.{own}", method


DOCUMENTED = dict(documented())


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_docstring_has_its_sections(name):
    thing = DOCUMENTED[name]
    doc = NumpyDocString(inspect.cleandoc(thing.__doc__))
    assert any(doc["Summary"]) and doc["Examples"]
    assert doc["Returns"] or inspect.isclass(thing)
    assert doc["References"] or name not in STATISTICAL
    if name not in RESULTS:
        described = {
            one.strip(" *") for entry in doc["Parameters"] for one in entry.name.split(",")
        }
        assert described == set(inspect.signature(thing).parameters) - {"self"}


@pytest.mark.parametrize("cls", FOR_NEW_FAMILIES)
def test_what_a_new_family_may_override_is_described(cls):
    members = [getattr(cls, name) for name in vars(cls) if not name.startswith("_")]
    assert all(member.__doc__ for member in members if inspect.isfunction(member))


@pytest.mark.parametrize("name", PUBLIC)
def test_help_shows_no_private_module(name):
    page = pydoc.render_doc(PUBLIC[name], renderer=pydoc.plaintext)
    assert not re.findall(r"\b(?:mixtest|numpy)[\w.]*\._[a-z][\w.]*", page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_of_the_manual():
    contents = prose(ROOT / "README.md").partition("\n## Manual\n")[2]
    assert sorted(ROOT / link for link in re.findall(r"docs/\w+\.md", contents)) == MANUAL


@pytest.mark.parametrize("page", WITH_RESULTS, ids=lambda page: page.name)
def test_an_example_gives_the_result_in_its_comment(page):
    namespace, found, stated = {}, [], []
    for line in "\n".join(blocks(page, "python")).splitlines():
        code, _, comment = line.partition("  # ")
        if comment and not comment[0].islower():  # A value, and not a remark.
            found.append(eval(code, namespace))
            stated.append(ast.literal_eval(comment))
        else:
            exec(code, namespace)
    plt.close("all")
    assert stated and found == stated


def test_the_guide_shows_the_real_report(capsys):
    page = ROOT / "docs" / "guide.md"
    (example,), (report,) = blocks(page, "python"), blocks(page, "text")
    exec(example, {})
    plt.close("all")
    assert capsys.readouterr().out.startswith(report.removesuffix("..."))
