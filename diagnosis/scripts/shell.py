"""The shell code of a script, as tree-sitter-bash parses it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from diagnosis.model import Line

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# For a pipeline that is never finished, the parser's memory grows with the square of its length.
MOST_PIPES = 2000

_TEXT = ("heredoc_body", "string", "raw_string", "ansi_c_string", "array")
# These run code in the script's own shell, so they may set any variable or function.
READS_IN = ("source", ".", "eval")
_SETS_UP = (*READS_IN, "module", "ml", "conda", "mamba", "micromamba", "spack")
_STREAMS: dict[str, tuple[str, ...]] = {"": ("stdout",), "1": ("stdout",), "2": ("stderr",)}
_BOTH = ("stdout", "stderr")
# These read all their input, even where the program that they start reads none.
_READS_INPUT = ("srun", "mpirun", "mpiexec", "ssh")
_READS_A_LINE = re.compile(r"\bread\b(?!.*(?: -\w*u|<))")
_EXPORTS = re.compile(r"export\b|\w+ +-\w*x")
_DEEPEST = 12


@dataclass(frozen=True)
class Command:
    # As they are written, quotes included.
    words: tuple[str, ...]
    line: Line

    @property
    def program(self) -> str:
        return self.words[0].strip("\"'").rpartition("/")[2]


@dataclass(frozen=True)
class Redirection:
    """Output that the script sends to a file, with `>` or `tee`."""

    streams: tuple[str, ...]
    # Without its quotes. Variables are still in it.
    path: str
    line: Line


class Assignment(NamedTuple):
    name: str
    value: str
    line: Line


@dataclass
class Shell:
    commands: list[Command] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    # The names after `export` or `declare -x`, and those that are set for one command.
    exported: set[str] = field(default_factory=set)
    # The variables that it expands, in order, and those that it gives a value.
    used: dict[str, None] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)
    # In a function, `$1` is the function's argument.
    has_functions: bool = False
    # Where the script uses `$0` or `$BASH_SOURCE`.
    own_name: list[Line] = field(default_factory=list)
    # The lines with a `&` that starts a command in the background.
    background: list[Line] = field(default_factory=list)
    # The commands whose failure the script expects: a condition, or the left side of `||`. Each
    # has the text of what is run if it fails.
    tested: dict[Command, str] = field(default_factory=dict)
    # The launchers in a `while read` loop whose input is the list that the loop reads.
    share_a_list: list[Command] = field(default_factory=list)
    # The lines that are only a comment, and those inside a here-document, a quotation or a
    # command that began further up.
    comments: set[Line] = field(default_factory=set)
    continued: set[Line] = field(default_factory=set)

    def runs_of(self, program: str) -> list[Command]:
        return [command for command in self.commands if command.program == program]

    @property
    def set_ups(self) -> list[Command]:
        """The commands that may change the environment."""
        return [command for command in self.commands if command.words[0] in _SETS_UP]


def parse(lines: Sequence[Line]) -> Shell:
    from tree_sitter import Parser

    pipes = accumulate(line.text.count("|") for line in lines)
    whole, lines = len(lines), lines[: sum(count <= MOST_PIPES for count in pipes)]
    source = "".join(line.text.rstrip("\r") + "\n" for line in lines).encode(errors="replace")
    shell = Shell()
    for node in _walk(Parser(_bash()).parse(source).root_node):
        (row, _), (end, column) = node.start_point, node.end_point
        if row >= len(lines):
            continue
        if node.type in _TEXT or node.type == "command":
            first = row if node.type == "heredoc_body" else row + 1
            shell.continued.update(lines[first : end + bool(column)])
        _note(shell, node, lines[row])
    if len(lines) < whole:
        shell.background.clear()  # The `wait` may be in the part that was not read.
    return shell


@cache
def _bash() -> Language:
    # Imported here, so that only a question with a script in it waits for them.
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        if node.type != "heredoc_body":
            stack += reversed(node.children)


def _note(shell: Shell, node: Node, line: Line) -> None:
    match node.type:
        case "comment" if line.text.lstrip().startswith("#"):
            shell.comments.add(line)
        case "command" if name := node.child_by_field_name("name"):
            words = tuple(map(_text, (name, *node.children_by_field_name("argument"))))
            shell.commands.append(command := Command(words, line))
            if (fallback := _fallback(node)) is not None:
                shell.tested[command] = fallback
            if command.program in _READS_INPUT and _gets_the_loops_input(node):
                shell.share_a_list.append(command)
            if command.program == "tee":
                streams = _BOTH if "2>&1" in line.text or "|&" in line.text else ("stdout",)
                files = (_unquoted(word) for word in words[1:] if not word.startswith("-"))
                shell.redirections += (Redirection(streams, file, line) for file in files)
        case "function_definition":
            shell.has_functions = True
        case "redirected_statement":
            shell.redirections += _redirections(node, line)
        case "&" if node.parent and node.parent.type not in ("binary_expression", "ERROR"):
            shell.background.append(line)
        case _:
            _note_variable(shell, node, line)


def _note_variable(shell: Shell, node: Node, line: Line) -> None:
    match node.type:
        case "variable_assignment":
            name, _, value = _text(node).partition("=")
            shell.assignments.append(Assignment(name, _unquoted(value), line))
            if node.parent and node.parent.type == "command":
                shell.exported.add(name)
        case "declaration_command" if _EXPORTS.match(_text(node)):
            shell.exported.update(_text(part).partition("=")[0] for part in node.named_children)
        case "variable_name" | "special_variable_name" if _text(node) in ("0", "BASH_SOURCE"):
            shell.own_name.append(line)
        case "variable_name" if node.parent and node.parent.type.endswith("expansion"):
            shell.used[_text(node)] = None
        case "variable_name":
            shell.defined.add(_text(node))


def _fallback(node: Node) -> str | None:
    """What is run if this command fails: "" for a condition, and None if nothing tests it."""
    while (parent := node.parent) and parent.type in ("redirected_statement", "negated_command"):
        node = parent
    if (after := node.next_sibling) and after.type == "||":
        return _text(after.next_sibling)
    before = node.prev_sibling
    return "" if before and before.type in ("if", "elif", "while", "until") else None


def _gets_the_loops_input(node: Node) -> bool:
    for _ in range(_DEEPEST):
        parent, after = node.parent, node.next_sibling
        if parent is None or (after and after.type == "&"):
            return False
        if parent.type == "while_statement":
            return bool(_READS_A_LINE.search(_text(parent.child_by_field_name("condition"))))
        redirects = (c for c in (*node.children, *parent.children) if c.type.endswith("_redirect"))
        piped = parent.type == "pipeline" and node.prev_sibling
        if piped or any(_text(redirect).lstrip("0").startswith("<") for redirect in redirects):
            return False
        node = parent
    return False


def _redirections(statement: Node, line: Line) -> Iterator[Redirection]:
    """Follows the streams in the shell's order, so that `> log 2>&1` sends both to the file."""
    files: dict[str, str] = {}
    for node in statement.children:
        target = node.child_by_field_name("destination") if node.type == "file_redirect" else None
        if target is None or target.type == "process_substitution":
            continue
        operator = next((child.type for child in node.children if not child.is_named), "")
        number, path = _text(node.child_by_field_name("descriptor")), _unquoted(_text(target))
        streams = _STREAMS.get(number, ())
        if operator == ">&" and path in ("1", "2", "-"):
            path = files.get(_STREAMS.get(path, ("",))[0], "")
        elif operator in ("&>", "&>>", ">&"):
            streams = _BOTH
        elif operator not in (">", ">>", ">|"):
            continue
        files |= dict.fromkeys(streams, path)
    for path in dict.fromkeys(files.values()):
        if path and not path.startswith("/dev/"):
            yield Redirection(tuple(s for s in _BOTH if files.get(s) == path), path, line)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _unquoted(word: str) -> str:
    return word.replace('"', "").replace("'", "")
