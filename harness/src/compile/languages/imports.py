"""Lists the user's files that a Python 2 or 3 program imports, without running any of them.

The arguments are the main file, the folder of judge.toml, and the folders of PYTHONPATH. Each entry
printed is a kind, a space, a path and a NUL:

  file       a module that is used
  consulted  a path that would be used if it were there
  folder     where modules were found, in the order of the search
  standard   the main file has the name of a standard module
"""
import sys

del sys.path[0]
import ast
import os
from os.path import abspath, basename, dirname, isdir, isfile, join, realpath, splitext

MAIN, ROOT = sys.argv[1:3]
HOME = dirname(realpath(MAIN))
SUFFIXES = [".py"]
if sys.version_info[0] > 2:
    from importlib.machinery import EXTENSION_SUFFIXES

    SUFFIXES = EXTENSION_SUFFIXES + SUFFIXES
if hasattr(sys, "set_int_max_str_digits"):
    sys.set_int_max_str_digits(0)

PREFIX = getattr(sys, "base_prefix", sys.prefix)
NOT_PACKAGES = [path for path in sys.path if not path.endswith("-packages")]
STANDARD = [path for path in NOT_PACKAGES if path.startswith(PREFIX)]
# A judge gets one file, so there a neighbour never hides a standard module. Only these can.
ahead = sys.argv[3:]
# With the folders that `pip install -e` has added.
behind = [HOME] + [path for path in NOT_PACKAGES if path not in STANDARD]
ANNOTATED = getattr(ast, "AnnAssign", ast.Assign)
seen, used_folders = set(), set()

# An expression made only of these can be worked out safely.
PURE_NODES = """Expression Constant Str Num Name Load Attribute Call BinOp Add Div Mod UnaryOp USub
    Subscript Index List Tuple JoinedStr FormattedValue""".split()
PURE_NAMES = """path dirname abspath realpath normpath join expanduser split pardir curdir sep getcwd
    Path parent parents resolve absolute joinpath home cwd as_posix argv with_name format""".split()


def say(kind, path):
    entry = kind + " " + path + "\0"
    os.write(1, entry if isinstance(entry, bytes) else os.fsencode(entry))


def locate(name, folders, report=True):
    """Returns the module's file, if it has one, and the folders that hold its submodules."""
    portions = []
    for folder in folders:
        if report and isfile(folder):
            # It is a zip archive, which Python will search.
            say("file", folder)
            used_folders.add(folder)
        base = join(folder, name)
        for path in [join(base, "__init__.py")] + [base + suffix for suffix in SUFFIXES]:
            if report:
                say("consulted", path)
            if isfile(path):
                used_folders.add(folder)
                return path, [base] if dirname(path) == base else []
        if isdir(base):
            used_folders.add(folder)
            portions.append(base)
    return None, portions


def is_standard(name):
    return name in sys.builtin_module_names or locate(name, STANDARD, report=False)[0] is not None


def follow(dotted, folders=None):
    """Visits each module on the way to this one. Returns the folders that hold its submodules."""
    for name in filter(None, dotted.split(".")):
        if folders is None:
            folders = ahead + ([] if is_standard(name) else behind)
        path, folders = locate(name, folders)
        if path:
            visit(path)
    return folders or []


def text_of(node):
    value = getattr(node, "value" if type(node).__name__ == "Constant" else "s", None)
    return value if isinstance(value, str) else None


def evaluate(node, names):
    expression = ast.fix_missing_locations(ast.Expression(node))
    for part in ast.walk(expression):
        if type(part).__name__ not in PURE_NODES or getattr(part, "attr", "path") not in PURE_NAMES:
            return None
    try:
        return eval(compile(expression, "path", "eval"), {"__builtins__": {"str": str}}, names)
    except Exception:
        return None


def is_search_path(node):
    return "path" in (getattr(node, "attr", None), getattr(node, "id", None))


def added_folders(node):
    """The expressions that a statement puts in sys.path, and whether they come first."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
        method = node.func.attr
        if method in ("append", "insert", "extend") and is_search_path(node.func.value):
            return getattr(node.args[-1], "elts", node.args[-1:]), method == "insert"
        if method == "addsitedir":
            return node.args[:1], False
    for target in getattr(node, "targets", [getattr(node, "target", None)]):
        is_slice = isinstance(target, ast.Subscript)
        target = target.value if is_slice else target
        if isinstance(target, ast.Attribute) and is_search_path(target) and hasattr(node, "value"):
            lists = [part for part in ast.walk(node) if isinstance(part, ast.List)]
            return [item for part in lists for item in part.elts], is_slice
    return [], False


def bind(node, names, modules):
    """Gives a value to each name that a statement sets."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            names[alias.asname or alias.name] = modules.get(alias.name)
    elif isinstance(node, ast.ImportFrom) and node.module in modules:
        for alias in node.names:
            for name in PURE_NAMES:
                if alias.name in (name, "*") and hasattr(modules[node.module], name):
                    names[alias.asname or name] = getattr(modules[node.module], name)
    elif isinstance(node, (ast.Assign, ANNOTATED)) and node.value:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if isinstance(target, ast.Name):
            names[target.id] = evaluate(node.value, names)


def add_to_search(node, names):
    if isinstance(node, ast.For) and isinstance(node.target, ast.Name):
        values = evaluate(node.iter, names)
        for names[node.target.id] in values if isinstance(values, (list, tuple)) else []:
            for statement in node.body:
                for inner in ast.walk(statement):
                    add_to_search(inner, names)
    expressions, comes_first = added_folders(node)
    for folder in (evaluate(expression, names) for expression in expressions):
        if isinstance(folder, str) or hasattr(folder, "joinpath"):
            (ahead if comes_first else behind).append(abspath(str(folder)))


def extend_search(path, nodes):
    """Works out what the file adds to sys.path, from either folder that it may be run in."""
    modules = {"os": os, "os.path": os.path}
    modules["sys"] = type("sys", (), {"path": [HOME], "argv": [MAIN]})
    if sys.version_info[0] > 2:
        modules["pathlib"] = __import__("pathlib")
    for start in (HOME, ROOT):
        os.chdir(start)
        names = dict(modules, __file__=path)
        for node in nodes:
            bind(node, names, modules)
            add_to_search(node, names)


def visit(path):
    if path in seen:
        return
    seen.add(path)
    say("file", path)
    try:
        with open(path, "rb") as source:
            tree = ast.parse(source.read())
    except Exception:
        # It is compiled code, or has a mistake that Python will explain.
        return
    kinds = (ast.Import, ast.ImportFrom, ast.Call, ast.Assign, ast.AugAssign, ast.For, ANNOTATED)
    nodes = [node for node in ast.walk(tree) if isinstance(node, kinds)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    if any(added_folders(node)[0] for node in nodes):
        extend_search(path, nodes)

    here = dirname(path)
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                follow(alias.name)
                if sys.version_info[0] == 2 and here != dirname(MAIN):
                    follow(alias.name, [here])
        elif isinstance(node, ast.ImportFrom):
            start = [abspath(join(here, *[os.pardir] * (node.level - 1)))] if node.level else None
            package = follow(node.module or "", start)
            for alias in node.names:
                follow(alias.name, package)
        elif isinstance(node, ast.Call):
            function = getattr(node.func, "attr", getattr(node.func, "id", None))
            if function in ("import_module", "__import__") and node.args:
                follow(text_of(node.args[0]) or "")
        elif isinstance(node, ast.Assign) and getattr(node.targets[0], "id", None) == "__all__":
            for item in getattr(node.value, "elts", []):
                follow(text_of(item) or "", [here])


visit(MAIN)
for folder in sorted(used_folders & set(ahead + behind), key=(ahead + behind).index):
    say("folder", folder)
if is_standard(splitext(basename(MAIN))[0]):
    say("standard", MAIN)
