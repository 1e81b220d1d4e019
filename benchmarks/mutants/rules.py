"""Finds the named rules in the source, and loads the package with a switch on each. No file is changed.

| kind | named by | without it |
|---|---|---|
| proof | `used("…")` | Its branch is not taken, or its function finds nothing. |
| role | a row in `choosing.py`, or `rule="…"` | The next rule is asked, or the step is not checked. |
| doubt, rescue, proviso | `Doubt("…")`, `Rescue(rule="…")`, `Proviso("…")` | No question holds it. |
| policy | a name or an `Evidence` in `checking/` | The same as a proof rule. |
| unsaid, edit, fix | the function that yields them | It yields nothing. |
"""

import ast
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[2]
_YIELDING = {
    "symbolic.repair.": ("Iterator[Edit]", "fix"),
    "symbolic.meaning.posing.rescues.": ("Iterator[Rescue]", "unsaid"),
    "symbolic.checking.": ("Iterator[Term]", "edit"),
}
_ONLY_GATHER = {"edits", "unsaid", "_everywhere"}
_EXPLAINED = {"Doubt": "doubt", "Rescue": "rescue", "Proviso": "proviso", "Question": "role", "replace": "role"}


class Rule(NamedTuple):
    kind: str
    name: str


class Switch:
    """What the changed code calls."""

    def __init__(self) -> None:
        self.removed: Rule | None = None
        self.fired: set[Rule] = set()

    def is_off(self, kind: str, name: str) -> bool:
        self.fired.add(Rule(kind, name))
        return self.removed == (kind, name)

    def row(self, name: str, rule: Callable[..., Any]) -> Callable[..., Any]:
        def switched(*args: Any) -> Any:
            is_removed = self.removed == ("role", name)
            found = None if is_removed else rule(*args)
            if found or is_removed:
                self.fired.add(Rule("role", name))
            return found

        return switched

    def yielding(self, kind: str, name: str) -> Callable[..., Any]:
        def decorate(rule: Callable[..., Iterator[Any]]) -> Callable[..., Iterator[Any]]:
            @wraps(rule)
            def switched(*args: Any, **options: Any) -> Iterator[Any]:
                return (each for each in rule(*args, **options) if not self.is_off(kind, name))

            return switched

        return decorate

    def filter_questions(self) -> None:
        from symbolic.meaning.steps import Question, Role

        build = Question.__init__

        def switched(question: Question, *args: Any, **fields: Any) -> None:
            build(question, *args, **fields)
            if question.rule and self.is_off("role", question.rule):
                build(question, Role.UNCHECKABLE)
            for kind in ("doubt", "rescue", "proviso"):
                kept = tuple(each for each in getattr(question, f"{kind}s") if not self.is_off(kind, each.rule))
                object.__setattr__(question, f"{kind}s", kept)

        Question.__init__ = switched


class Module:
    """One file's rules, and its syntax tree with the switches in."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        self.tree = ast.parse(path.read_text(encoding="utf-8"))
        self.rules: set[Rule] = set()
        self.is_changed = False
        self._parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def instrument(self, positions: dict[str, int]) -> None:
        """`positions` says which argument of each function or class is a rule's name."""
        for node in list(ast.walk(self.tree)):
            match node:
                case ast.Call(ast.Attribute(attr="used"), [name]):
                    self._proof_rule(node, name)
                case ast.Subscript(ast.Attribute(attr="used"), name, ast.Store()) if ".exact." in self.name:
                    self._proof_rule(node, name)
                case ast.Call():
                    self._call(node, positions)
                case ast.Attribute(ast.Name("Evidence"), name) if ".checking." in self.name and name != "CLOSED":
                    # CLOSED is only the absence of doubts, and a comparison only asks about a rule.
                    if not any(isinstance(each, ast.Compare) for each in self._enclosing(node)):
                        self._policy_rule(node, name.lower().replace("_", "-"))
                case ast.Dict([ast.Constant(), *_]) if self.name.endswith(".choosing"):
                    self._rows(node)
                case ast.FunctionDef() if self._parents[node] is self.tree:
                    self._generator(node)

    def _call(self, node: ast.Call, positions: dict[str, int]) -> None:
        callee = ast.unparse(node.func).rpartition(".")[2]
        given = [each.value for each in node.keywords if each.arg in ("rule", "reading_rules")]
        given += node.args[positions[callee] :][:1] if callee in positions else []
        for name in (name for each in given for name in self._strings(each)):
            if ".exact." in self.name:
                self.rules.add(Rule("proof", name))
            elif ".checking." in self.name:
                self._policy_rule(node, name)
            elif ".meaning." in self.name and ".rescues." not in self.name:
                self.rules.add(rule := Rule(_EXPLAINED.get(callee, "doubt"), name))
                outer = self._parents[node]
                if rule.kind == "role" and isinstance(outer, ast.IfExp) and node is outer.body:
                    self._bar(outer, "role", ast.Constant(name))
                elif rule.kind == "role" and isinstance(outer, ast.Return) and self._returns(node).endswith("| None"):
                    self._give_up(node, "role", ast.Constant(name))

    def _strings(self, node: ast.AST) -> list[str]:
        """Those that an argument may be, through the constants and variables of this file."""
        match node:
            case ast.Constant(str(text)):
                return [text] if text else []
            case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
                return self._strings(first) + self._strings(second)
            case ast.Tuple(parts):
                return [text for part in parts for text in self._strings(part)]
            case ast.Name(name):
                assigned = (each for each in self._parents if isinstance(each, ast.Assign))
                values = (each.value for each in assigned if ast.unparse(each.targets[0]) == name)
                return [text for value in values for text in self._strings(value)]
        return []

    def _proof_rule(self, node: ast.AST, name: ast.expr) -> None:
        self.rules.update(Rule("proof", text) for text in self._strings(name))
        branch = self._parents[statement := self._statement(node)]
        is_branch = isinstance(branch, ast.If) and statement in branch.body
        if is_branch and isinstance(branch.body[-1], ast.Return):
            self._bar(branch, "proof", name)
        else:  # the name stands beside the work, which a barred branch would leave in
            self._give_up(node, "proof", name)

    def _policy_rule(self, node: ast.AST, name: str) -> None:
        self.rules.add(Rule("policy", name))
        for inner in self._enclosing(node):
            outer = self._parents.get(inner)
            if (isinstance(outer, ast.If) and inner in outer.body) or (
                isinstance(outer, ast.IfExp) and inner is outer.body
            ):
                return self._bar(outer, "policy", ast.Constant(name))
        if self._returns(node).endswith("| None"):
            return self._give_up(node, "policy", ast.Constant(name))
        raise SystemExit(f"{self.path}:{node.lineno}: the rule {name} has no branch of its own")

    def _rows(self, table: ast.Dict) -> None:
        for row, (name, rule) in enumerate(zip(table.keys, table.values, strict=True)):
            if not isinstance(rule, ast.Constant):
                self.rules.add(Rule("role", name.value))
                table.values[row] = self._switch("row", name, rule)

    def _generator(self, function: ast.FunctionDef) -> None:
        for package, (returns, kind) in _YIELDING.items():
            is_rule = self.name.startswith(package) and self._returns(function) == returns
            if is_rule and function.name not in _ONLY_GATHER:
                self.rules.add(rule := Rule(kind, function.name.lstrip("_")))
                function.decorator_list.append(self._switch("yielding", *map(ast.Constant, rule)))

    def _bar(self, branch: ast.If | ast.IfExp, kind: str, name: ast.expr) -> None:
        is_on = ast.UnaryOp(ast.Not(), self._switch("is_off", ast.Constant(kind), name))
        branch.test = ast.BoolOp(ast.And(), [branch.test, is_on])

    def _give_up(self, node: ast.AST, kind: str, name: ast.expr) -> None:
        statement, returns = self._statement(node), self._returns(node)
        if returns.startswith("Iterator"):
            way_out = "continue" if any(isinstance(each, ast.For) for each in self._enclosing(node)) else "return"
        elif returns == "bool" or returns.endswith("| None"):
            way_out = f"return {False if returns == 'bool' else None}"
        else:
            way_out = "from symbolic.exact import Unsupported as Removed; raise Removed('the rule was removed')"
        guard = ast.If(self._switch("is_off", ast.Constant(kind), name), ast.parse(way_out).body, [])
        blocks = (block for _, block in ast.iter_fields(self._parents[statement]) if isinstance(block, list))
        block = next(block for block in blocks if statement in block)
        block.insert(block.index(statement), guard)

    def _switch(self, method: str, *args: ast.expr) -> ast.Call:
        self.is_changed = True
        return ast.Call(ast.Attribute(ast.Name("__switch__", ast.Load()), method, ast.Load()), list(args), [])

    def _enclosing(self, node: ast.AST) -> Iterator[ast.AST]:
        yield node
        if node in self._parents:
            yield from self._enclosing(self._parents[node])

    def _statement(self, node: ast.AST) -> ast.stmt:
        return next(each for each in self._enclosing(node) if isinstance(each, ast.stmt))

    def _returns(self, node: ast.AST) -> str:
        function = next(each for each in self._enclosing(node) if isinstance(each, ast.FunctionDef))
        return ast.unparse(function.returns) if function.returns else ""


def find() -> list[Module]:
    modules = [Module(path) for path in sorted(ROOT.glob("symbolic/**/*.py")) if path.stem != "__main__"]
    positions = {}
    for node in (node for module in modules for node in ast.walk(module.tree)):
        if isinstance(node, ast.FunctionDef):
            fields = [(each.arg, each.annotation) for each in node.args.args if each.arg != "self"]
        elif isinstance(node, ast.ClassDef):
            fields = [(ast.unparse(x.target), x.annotation) for x in node.body if isinstance(x, ast.AnnAssign)]
        else:
            continue
        for position, (name, annotation) in enumerate(fields):
            if name == "rule" and annotation and ast.unparse(annotation) == "str":
                positions[node.name] = position
    for module in modules:
        module.instrument(positions)
    return modules


def load(modules: list[Module]) -> Switch:
    """Imports the whole package, which must not have been imported before."""
    switch, changed = Switch(), {module.name: module for module in modules if module.is_changed}

    class Loader(SourceFileLoader):
        def exec_module(self, module: Any) -> None:
            module.__switch__ = switch
            exec(compile(ast.fix_missing_locations(changed[self.name].tree), self.path, "exec"), vars(module))

    class Finder:
        @staticmethod
        def find_spec(name: str, *_: object) -> Any:
            if name not in changed:
                return None
            return spec_from_file_location(name, changed[name].path, loader=Loader(name, str(changed[name].path)))

    sys.path.insert(0, str(ROOT))
    sys.meta_path.insert(0, Finder)
    switch.filter_questions()
    for module in modules:
        import_module(module.name)
    return switch
