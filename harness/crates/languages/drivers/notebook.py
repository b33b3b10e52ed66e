"""Makes a Jupyter notebook's cells into a program that means what they do.

As `notebook.py CELLS`, it prints that program. IPython translates each cell that is not plain Python,
and none of the notebook runs. The result is an ordinary source, so every driver and grader takes it.
If it needs IPython as it runs, its first line imports this file and calls `start`.
"""

# A student's `json.py` may lie beside this file, so all else is imported where that cannot matter.
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Callable
    from typing import Any

# These three are the same in `notebook.rs`.
CELL = "# ---- notebook cell ----\n"
START = '__import__("judge_notebook").start(globals())'
LACKS_IPYTHON = 3

# These do nothing: they run a shell, install, give help, or speak to Jupyter's own page.
IDLE_MAGICS = """
    ! sx system script bash sh perl ruby python python2 python3 pypy pip conda mamba micromamba uv
    pinfo pinfo2 pdoc pdef psource pfile psearch quickref magic man less more clear
    matplotlib gui autosave html HTML javascript js latex markdown svg
"""

# Jupyter's names for the cells that have run, and for the values that they ended in.
HISTORY = r"_{1,3}|_[0-9]+|Out|_oh|In|_ih|_i{1,3}|_i[0-9]+"
# They are kept among the built-in names, so that a notebook's own `_` hides them.
KEEP_HISTORY = """
import builtins
names, cells, values = vars(builtins), [""], {}
def start_cell(number):
    cells[:] = sources[: number + 1]
    earlier = ["", ""] + cells[:-1]
    names.update({"_i": earlier[-1], "_ii": earlier[-2], "_iii": earlier[-3], f"_i{number}": cells[-1]})
def keep_value(value):
    if value is not None and value is not values:
        values[len(cells) - 1] = names[f"_{len(cells) - 1}"] = value
        names.update(_=value, __=names["_"], ___=names["__"])
names.update(_="", __="", ___="", Out=values, _oh=values, In=cells, _ih=cells)
names.update(_start_cell=start_cell, _keep_value=keep_value)
"""


def nothing(*arguments: object, **options: object) -> None:
    pass


class WithoutReports:
    """Standard output while a magic runs. What IPython itself prints goes to standard error."""

    def __init__(self) -> None:
        self.stream = sys.stdout

    def write(self, text: str) -> int:
        writer = str(sys._getframe(1).f_globals.get("__name__"))
        return (sys.stderr if writer.startswith("IPython.") else self.stream).write(
            text
        )

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.stream, name)


def quiet(
    run_magic: "Callable[..., object]", **options: int
) -> "Callable[..., object]":
    """Wraps IPython's way to run a line magic, or a cell magic."""
    import re

    # A cell magic's `{name}` may be looked up in this frame, so its variables have unusual names.
    def run(magic_name_: str, line_: str, *cell_: str) -> object:
        if magic_name_ in IDLE_MAGICS.split():
            return None
        if magic_name_ == "timeit":
            # Left alone, it repeats its code for seconds on end.
            line_ = "-n1 -r1 " + re.sub(r"^(\s*-[nr]\s*\d+)+", "", line_)
        output_ = sys.stdout = WithoutReports()
        try:
            return run_magic(magic_name_, line_, *cell_, **options)
        finally:
            if sys.stdout is output_:
                sys.stdout = output_.stream

    return run


def publish(data: "dict[str, Any]", *arguments: object, **options: object) -> None:
    """Prints what was passed to `display`."""
    text = data.get("text/plain")
    if text is not None and text.startswith("<IPython.core.display."):
        kinds = ("text/markdown", "text/latex", "text/html")
        text = next((data[kind] for kind in kinds if kind in data), None)
    if text is not None:
        print(text)


def history_names(text: str) -> "set[str]":
    import re

    return set(re.findall(rf"\b(?:{HISTORY})\b", text))


def make_shell(names: "dict[str, Any]") -> "Any":
    import json
    import traceback
    from importlib import import_module

    config = import_module("traitlets.config").Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.ast_node_interactivity = "none"
    module = sys.modules.get(names.get("__name__", ""))
    shell = import_module("IPython.core.interactiveshell").InteractiveShell.instance(
        config=config, user_ns=names, user_module=module
    )
    empty_output = import_module("IPython.utils.text").SList

    def run_notebook(path: str, **options: object) -> None:
        """IPython's own `%run other.ipynb` needs one more package."""
        with open(path, encoding="utf-8") as file:
            for cell in json.load(file)["cells"]:
                if cell["cell_type"] == "code":
                    shell.run_cell("".join(cell["source"])).raise_error()

    run_script = shell.safe_execfile_ipy
    shell.safe_execfile_ipy = lambda path, **options: (
        run_notebook if str(path).endswith(".ipynb") else run_script
    )(path, **options)
    shell.system = shell.enable_gui = shell.display_pub.clear_output = nothing
    shell.getoutput = lambda *arguments, **options: empty_output()
    shell.display_pub.publish = publish
    shell.showtraceback = lambda *arguments, **options: traceback.print_exc()
    # A line magic finds its caller's variables one frame further up, past the wrapper.
    shell.run_line_magic = quiet(shell.run_line_magic, _stack_depth=2)
    shell.run_cell_magic = quiet(shell.run_cell_magic)
    # Newer versions import a magic when it is first used, which would be billed.
    for name in "time", "cd", "load_ext", "reset":
        shell.find_line_magic(name)
    # IPython's own would refuse `open(0)`, and leave the program running after `exit()`.
    for name in "open", "exit", "quit":
        names.pop(name, None)
    for name in history_names(" ".join(names)):
        del names[name]
    return shell


def resident_pages() -> int:
    with open("/proc/self/statm", "rb") as file:
        return int(file.read().split()[1])


def start(names: "dict[str, Any]") -> None:
    """Starts IPython on the notebook's globals, and tells the judge what that cost.

    The judge believes only the first line of standard error, so nothing of the student's may run
    before it is written, and nothing else may be printed.
    """
    import os
    import time

    began, pages = time.process_time(), resident_pages()
    path = list(sys.path)
    sys.path[:] = [one for one in path if one not in ("", os.path.dirname(__file__))]
    errors, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        make_shell(names)
    finally:
        sys.stderr.flush()
        os.dup2(errors, 2)
        os.close(errors)
        os.close(nowhere)
        sys.path[:] = path
    milliseconds = int((time.process_time() - began) * 1000)
    kib = max(resident_pages() - pages, 0) * os.sysconf("SC_PAGE_SIZE") // 1024
    report = f"starting took {milliseconds} ms and {kib} KiB, which are not counted\n"
    os.write(2, report.encode())


def compiles(code: str, flags: int = 0) -> bool:
    try:
        compile(code, "cell", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def nodes_of(cells: "list[str]") -> "list[ast.AST]":
    import ast

    trees = [ast.parse(cell) for cell in cells if compiles(cell, ast.PyCF_ONLY_AST)]
    return [node for tree in trees for node in ast.walk(tree)]


def bound_names(cells: "list[str]") -> "set[str]":
    import ast

    names = set()
    for node in nodes_of(cells):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
    return names


def used_names(cells: "list[str]") -> "set[str]":
    """The modules that the cells import, and the names that they use and never define."""
    import ast

    names: set[str] = set()
    modules: set[str] = set()
    for node in nodes_of(cells):
        if isinstance(node, ast.Name):
            names.add(node.id)
        elif isinstance(node, ast.Import):
            modules.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            modules.add((node.module or "").partition(".")[0])
    return modules | (names - bound_names(cells))


def uses_ipython(cells: "list[str]") -> bool:
    return bool(used_names(cells) & {"IPython", "get_ipython", "display"})


def is_plain(cell: str, bound: "set[str]") -> bool:
    """A cell such as `ls` or `cd /data` compiles, but IPython takes it as a magic without its `%`."""
    import builtins
    import keyword

    first_word = "".join(cell.split()[:1])
    is_known = (
        first_word in bound
        or hasattr(builtins, first_word)
        or keyword.iskeyword(first_word)
    )
    may_be_magic = (
        "\n" not in cell.strip() and first_word.isidentifier() and not is_known
    )
    return compiles(cell) and not may_be_magic


def without_idle_lines(cell: str) -> str:
    """With these gone, most notebooks run without the cost of starting IPython."""
    import ast

    magics = [
        f"run_{kind}_magic({name!r},"
        for kind in ("line", "cell")
        for name in IDLE_MAGICS.split()
    ]
    calls = tuple(f"get_ipython().{call}" for call in ["system(", *magics])
    lines = cell.split("\n")
    for node in nodes_of([cell]):
        if isinstance(node, ast.Expr) and node.lineno == node.end_lineno:
            line = lines[node.lineno - 1]
            is_whole_line = node.end_col_offset == len(line.encode())
            if is_whole_line and line[node.col_offset :].startswith(calls):
                lines[node.lineno - 1] = line[: node.col_offset] + "pass"
    return "\n".join(lines)


def run_apart(cell: str) -> str:
    """A statement that compiles the cell when its turn comes, and fails then if it must."""
    return f"exec(compile({cell!r}, 'cell', 'exec'))\n"


def translated(cell: str, shell: "Any") -> str:
    import ast

    try:
        code = without_idle_lines(shell.transform_cell(cell))
    except Exception:  # noqa: BLE001
        # The cell is malformed, and Python will say how.
        code = cell
    if not compiles(code):
        awaits = compiles(code, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        code = (
            f"get_ipython().run_cell({cell!r}).raise_error()\n"
            if awaits
            else run_apart(code)
        )
    # The later cells keep their line numbers.
    return code + "\n" * (cell.count("\n") - code.count("\n"))


def reads_history(cells: "list[str]") -> bool:
    """The code that a magic runs is only a string here."""
    import ast

    names = [
        node.id
        for node in nodes_of(cells)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    ]
    unread = [cell for cell in cells if "get_ipython()" in cell or "'exec'" in cell]
    return bool(history_names(" ".join(names + unread)))


def history_of(cells: "list[str]") -> "tuple[str, list[str]]":
    """The statement that starts the history, and a heading for each cell that gives its number."""
    sources, headings = [""], []
    for cell in cells:
        # Jupyter gives an empty cell no number.
        if cell.strip():
            sources.append(cell.rstrip("\n"))
        headings.append(f"_start_cell({len(sources) - 1})  {CELL}")
    return f"exec({KEEP_HISTORY!r}, {{'sources': {sources!r}}}); ", headings


def keeping_value(cell: str) -> str:
    """Makes a cell keep the value that it ends in, unless a semicolon follows that."""
    import ast

    body = ast.parse(cell).body if compiles(cell) else []
    if not body or not isinstance(body[-1], ast.Expr):
        return cell
    last, code = body[-1], cell.encode()
    lines = code.splitlines(keepends=True)
    begin = len(b"".join(lines[: last.lineno - 1])) + last.col_offset
    end = len(b"".join(lines[: (last.end_lineno or 1) - 1])) + (
        last.end_col_offset or 0
    )
    if code[end:].lstrip().startswith(b";"):
        return cell
    return (
        code[:begin] + b"_keep_value((" + code[begin:end] + b"))" + code[end:]
    ).decode()


def translate(source: str) -> str:
    import warnings

    warnings.simplefilter("ignore")
    cells = typed = source.split(CELL)[1:]
    bound = bound_names(cells) | history_names(source)
    if uses_ipython(cells) or not all(is_plain(cell, bound) for cell in cells):
        try:
            shell = make_shell({})
        except ModuleNotFoundError:
            sys.exit(LACKS_IPYTHON)
        shell.user_ns.update(dict.fromkeys(bound))
        cells = [
            cell if is_plain(cell, bound) else translated(cell, shell) for cell in cells
        ]
    opening = f"{START}; " if uses_ipython(cells) else ""
    if "help" in used_names(cells):
        opening += "help = lambda *_: None; "
    headings = [CELL] * len(cells)
    if reads_history(cells):
        keep_history, headings = history_of(typed)
        opening += keep_history
        cells = [keeping_value(cell) for cell in cells]
    program = opening + "".join(head + cell for head, cell in zip(headings, cells))
    # Cells may be sound apart and not together, as when a later one imports from `__future__`.
    if not compiles(program):
        apart = [head + run_apart(cell) for head, cell in zip(headings, cells)]
        program = opening + "".join(apart)
    return program


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8", errors="replace") as cells_file:
        sys.stdout.buffer.write(translate(cells_file.read()).encode())
