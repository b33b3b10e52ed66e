"""Reads a suite's sources, to learn its framework, what it patches and which modules are the submission's."""

from __future__ import annotations

import ast
import os
import sys
from importlib.util import find_spec

from judge_files import SuiteFiles
from judge_modules import BrokenSuite
from judge_remote import FOLLOWED_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

# The packages that are never a submission, with their names on PyPI.
TEST_LIBRARIES = {"pytest": "pytest", "gradescope_utils": "gradescope-utils"}
IMPORTERS = "import_module", "__import__", "run_module"


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def text_in(node: ast.AST) -> str:
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return str(getattr(node, "value", "")) if is_text else ""


def imports(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif (
            isinstance(node, ast.Call) and node.args and called_name(node) in IMPORTERS
        ):
            yield text_in(node.args[0])


def words(nodes: list[ast.AST]) -> Iterator[str]:
    """Every name, and the parts of one that is given as text, such as `"os.environ"`."""
    for node in nodes:
        for field in "id", "attr", "arg", "name", "module", "value":
            text = getattr(node, field, None)
            if isinstance(text, str):
                yield from text.split(".")


def patched_by(call: ast.Call) -> list[str]:
    name, keywords = called_name(call), {one.arg: one.value for one in call.keywords}
    given = [
        keywords[key] for key in ("target", "attribute", "name") if key in keywords
    ]
    if name not in ("patch", "object", "multiple", "setattr") or not call.args + given:
        return []
    target, *more = call.args + given
    if name == "multiple":
        return [f"{text_in(target) or ast.unparse(target)}.{key}" for key in keywords]
    if text_in(target):
        return [text_in(target)]
    return [f"{ast.unparse(target)}.{text_in(one)}" for one in more[:1]]


def patched(nodes: list[ast.AST]) -> Iterator[str]:
    """The dotted names that the code may replace, as it spells them and as its imports explain them."""
    spelled, imported = [], {}
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            spelled.append(ast.unparse(node))
        elif isinstance(node, ast.Call):
            spelled += patched_by(node)
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                imported[alias.asname or alias.name] = start + alias.name
    for dotted in spelled:
        yield dotted
        first, _, rest = dotted.partition(".")
        if first in imported:
            yield f"{imported[first]}.{rest}"


def has_tests_outside_unittest(tree: ast.Module) -> bool:
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    bases = {ast.unparse(base) for node in classes for base in node.bases}
    for node in classes:
        is_plain = all(ast.unparse(base) == "object" for base in node.bases)
        is_collected = node.name.startswith("Test") and node.name not in bases
        if is_plain and is_collected and has_test_functions(node.body):
            return True
    return has_test_functions(tree.body)


def has_test_functions(body: list[ast.stmt]) -> bool:
    functions = ast.FunctionDef, ast.AsyncFunctionDef
    return any(
        isinstance(one, functions) and one.name.startswith("test") for one in body
    )


def is_test_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.startswith("test") or name.endswith(("_test.py", "_tests.py"))


def is_installed(package: str) -> bool:
    return package.isidentifier() and find_spec(package) is not None


def require(package: str) -> None:
    if not is_installed(package):
        raise BrokenSuite(
            f"the tests need {TEST_LIBRARIES[package]}, which is not installed: python3 -m pip install {TEST_LIBRARIES[package]}"
        )


def own_names(nodes: list[ast.AST], files: SuiteFiles) -> set[str]:
    """The names by which the suite's files import each other."""
    own = {
        part.removesuffix(".py")
        for path in files.sources
        for part in os.path.relpath(path, files.folder).split(os.sep)
    }
    dotted = set(imports(nodes))
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            dotted.update(f"{node.module}.{alias.name}" for alias in node.names)
    # The folder may be a package of the tests, or merely be named after the submission's module.
    parent, folder = os.path.split(files.folder)
    if any(name.split(".")[:2] == [folder, inner] for name in dotted for inner in own):
        own.add(folder)
    else:
        sys.path.remove(parent)
    return own


def submission_modules(
    imported: set[str], own: set[str], known: list[str]
) -> list[str]:
    """`known` are the names of the reference's modules."""
    packages = {name.partition(".")[0] for name in imported} - own
    theirs = {name for name in packages if not is_installed(name)}
    # A submission may be named like a library, but a reference called `math.py` need not be meant.
    if not theirs or theirs <= set(known):
        theirs |= packages.intersection(known)
    if len(theirs) > 1 and not theirs <= set(known):
        listed = " and ".join(sorted(theirs))
        raise BrokenSuite(
            f"the tests import {listed}, which are neither installed nor among the tests. Install what is a library. If a submission has several modules, give the problem a solver that has them all"
        )
    modules = {name for name in imported if name.partition(".")[0] in theirs}
    return sorted(
        name
        for name in modules
        if not any(one.startswith(name + ".") for one in modules)
    )


def survey(files: SuiteFiles, entry: str | None, known: list[str]) -> dict[str, Any]:
    """Gives the plan, which every run of a test gets back. `entry` is the one file of tests, if any."""
    trees = {}
    for path in files.sources:
        with open(path, "rb") as file:
            trees[path] = ast.parse(file.read(), os.path.relpath(path, files.folder))
    test_files = [path for path in sorted(trees) if is_test_file(path)]
    if entry:
        test_files = [os.path.join(files.folder, entry)]
    elif not test_files:
        test_files = [
            path
            for path in sorted(trees)
            if os.path.basename(path) not in ("__init__.py", "conftest.py")
        ]
    # Of the other files, only those that the tests can reach count.
    reached = [*test_files, *(path for path in trees if path.endswith("/conftest.py"))]
    nodes: list[ast.AST] = []
    for path in reached:
        nodes += ast.walk(trees[path])
        named = {part for name in imports(nodes) for part in name.split(".")}
        named.update(node.name for node in nodes if isinstance(node, ast.alias))
        named.update(
            node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)
        )
        for other in trees:
            if other not in reached and os.path.basename(other)[:-3] in named:
                reached.append(other)

    imported = set(imports(nodes)) - {""}
    packages = {name.partition(".")[0] for name in imported}
    uses_pytest = (
        "pytest" in packages
        or any(path.endswith("/conftest.py") for path in trees)
        or any(has_tests_outside_unittest(trees[path]) for path in test_files)
    )
    if uses_pytest:
        require("pytest")
    for package in packages.intersection(TEST_LIBRARIES):
        require(package)
    modules = submission_modules(imported, own_names(nodes, files), known)
    if not modules:
        texts = " ".join(map(text_in, nodes)).replace("/", " ").split()
        modules = sorted({word[:-3] for word in texts if word.endswith(".py")})[:1]
    if not modules:
        raise BrokenSuite(
            "the tests import nothing of the submission: all that they import is installed, or lies among the tests. Move any solution or stub out of their folder"
        )
    theirs = {name.partition(".")[0] for name in modules}
    libraries = (
        packages | {name.partition(".")[0] for name in patched(nodes)}
    ) - theirs
    watched = {
        name
        for name in patched(nodes)
        if name.partition(".")[0] in libraries and is_installed(name.partition(".")[0])
    }
    return {
        "framework": "pytest" if uses_pytest else "unittest",
        "files": [os.path.relpath(path, files.folder) for path in test_files],
        "modules": modules,
        "watched": sorted(watched),
        "words": sorted(FOLLOWED_WORDS.intersection(words(nodes))),
        "uses_gradescope": "gradescope_utils" in packages,
    }
