"""Jobs, nodes and queues as PBS prints them: in text, JSON or XML, whole or in pieces.

A nested name is joined with a dot, as in the text form. Of a job's environment only the
directory is kept, under `pbs_o_workdir`, and no line that shows any of it.
"""

import html
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from diagnosis.model import Line
from diagnosis.text.patterns import Pattern
from diagnosis.text.table import Record

ID = "id"
_ENVIRONMENT = "variable_list"
_COUNTED = r"[Ee]xit_status|(?:Resource_List|resources_used)\.[\w-]+"
_NAMES = (
    rf"{_COUNTED}|Job_Name|Job_Owner|job_state|queue|server|Checkpoint|[cmqse]time|obittime|depend"
    r"|(?:Error|Output|Join)_Path|exec_(?:host|vnode|port)|Hold_Types|Keep_Files|Mail_\w+|Priority"
    r"|Rerunable|session_id|jobdir|substate|Variable_List|comment|run_count|eligible_time|euser"
    r"|egroup|Submit_(?:arguments|Host)|submit_(?:args|host)|(?:start|comp)_time|start_count"
    r"|Execution_Time|Account_Name|project|init_work_dir|estimated\.\w+|schedselect|array\w*"
    r"|Stageout_status|stage(?:in|out)|max_run_subjobs|history_timestamp|sched_hint|Walltime\.Remaining"
)
# Mail and the server's logs leave out the spaces around "=".
_FIELD = Pattern(rf"(?:^|[\s;])(?:({_NAMES}) = ?|({_COUNTED})=)")
# As qstat and mail begin a record, or as the accounting log does.
_JOB_HEAD = Pattern(r"^[^=]*?(?:Job Id: *(\d\S*)|;[EQSDA];(\d[^;\s]*);)")
# The summary that many sites append to a job's output.
_EPILOGUE_NAMES = {
    "exit status": "exit_status",
    "memory requested": "resource_list.mem",
    "memory used": "resources_used.mem",
    "walltime requested": "resource_list.walltime",
    "walltime used": "resources_used.walltime",
}
_EPILOGUE = Pattern(rf"(?i)\b({'|'.join(_EPILOGUE_NAMES)}): +(-?\d\S*)")
_JSON = Pattern(r'"([^"\\]+)"\s*:\s*(\{|"(?:[^"\\]|\\.)*"|[^\s,{}\[]+)|\}')
_XML = Pattern(r"<(\w+)>(?:([^<]*)</\w+>)?|</\w+>")
# One that PBS did not set, as text or as a name in JSON.
_OWN_VARIABLE = Pattern(r"^\.(?:[^P\[]|P[^B])|^=(?:.*,)?(?:[A-OQ-Za-z_]|P[^B])\w*=")
_WORKDIR = Pattern(r"PBS_O_WORKDIR=(/[^,\n]*)")
# `qstat -s` prints the comment by itself, under the job's row.
_COMMENTS = ("Not Running: ", "Can Never Run: ", "Job run at ", "Job held by ", "Job Array Began ")
# Where a record of `blocks` begins, if not with its name alone.
_TITLES = Pattern(r"^(?:Queue|Server|Resv ID): ")
# Where qstat breaks a long value.
_WIDTH = 78


class _Records:
    def __init__(self) -> None:
        self.found: list[Record] = []
        self._values: dict[str, str] = {}
        self._last = ""

    def begin(self, name: str | None, line: Line) -> None:
        self.found.append(Record.on(line, {ID: name} if name else {}))
        self._values = self.found[-1].values

    def add(self, name: str, value: str, line: Line) -> None:
        key = name.lower()
        # In what grep left of several records, only a repeated name shows where one ends.
        if not self.found or (key in self._values and ID not in self._values):
            self.begin(None, line)
        if key == f"{_ENVIRONMENT}.pbs_o_workdir":
            self._values.setdefault("pbs_o_workdir", value)
        elif key == _ENVIRONMENT and (directory := _WORKDIR.search(value)):
            self._values.setdefault("pbs_o_workdir", directory[1])
        elif not key.startswith(_ENVIRONMENT):
            # A server lists each of its caps on a line of its own.
            if key.startswith("max_run_res.") and key in self._values:
                self._values[key] += f",{value}"
            self.found[-1].put_new(line, key, value.strip())
        if key.startswith(_ENVIRONMENT) and _OWN_VARIABLE.search(f"{name[13:]}={value}"[:20000]):
            self._values["own_variables"] = ""
        self._last = key

    def go_on(self, rest: str) -> None:
        """The rest of a value that qstat has wrapped."""
        if self._last in self._values:
            self._values[self._last] += rest


def jobs(lines: Sequence[Line]) -> list[Record]:
    text = "\n".join(line.text for line in lines)
    if "<Job_Id>" in text:
        return _from_xml(lines, text)
    if any(f'"{name}"' in text for name in ("Jobs", "job_state", "Exit_status", "comment")):
        found = [
            r for r in _from_json(lines, "Jobs") if r.get("job_state", "exit_status", "comment")
        ]
        # Beside a record as text, the JSON may be a list of nodes.
        if found or '"nodes"' not in text:
            return found
    records = _Records()
    for line, is_field in fields(lines):
        start = line.text[:200]
        head = _JOB_HEAD.search(start) if ";" in start or "Job Id:" in start else None
        name = head and (head[1] or head[2])
        if head and not (records.found and records.found[-1].get(ID) == name):
            records.begin(name, line.excerpt(head[0].strip()))
        if is_field:
            _add_fields(records, line)
        elif start.lstrip().startswith(_COMMENTS):
            records.add("comment", line.text, line)
        elif "ed:" in start or "Status:" in start:
            for match in _EPILOGUE.finditer(start):
                records.add(_EPILOGUE_NAMES[match[1].lower()], match[2], line)
    # A node has a comment and a queue too.
    found = [r for r in records.found if r.values.keys() - {ID, "queue"}]
    return found or [r for r in records.found[:1] if r.get(ID)]


def _add_fields(records: _Records, line: Line) -> None:
    text = line.text
    name, equals, value = text.strip().partition(" = ")
    if equals and " " not in name and (" = " not in value or name == "Variable_List"):
        records.add(name, value, line)
        return
    # Flattened on its way, or a line of the accounting log.
    matches = list(_FIELD.finditer(text))
    for match, after in zip(matches, [*matches[1:], None], strict=False):
        value = text[match.end() : after.start() if after else None]
        value = value if match[1] else value.partition(" ")[0]
        piece = text[match.start() : match.end()].lstrip("; \t") + value
        records.add(match[1] or match[2], value, replace(line, text=piece))


def fields(lines: Sequence[Line]) -> list[tuple[Line, bool]]:
    """Each line, unwrapped, and whether it holds fields of a job's record."""
    groups: list[tuple[Line, list[str], bool]] = []
    in_record, previous = False, ""
    for line in lines:
        text = line.text
        name, equals, _ = text.partition(" = ")
        named = bool(equals) and name.strip().replace(".", "_").isidentifier()
        if groups and groups[-1][2] and _continues(previous, text, named):
            groups[-1][1].append(text[1:] if text[0] == "\t" else text.lstrip())
        else:
            is_field = (named and in_record and text[:1] == " ") or (
                "=" in text and bool(_FIELD.search(text))
            )
            in_record = "Job Id:" in text or (in_record and is_field)
            groups.append((line, [text], is_field))
        previous = text
    return [
        (first if len(parts) == 1 else replace(first, text="".join(parts)), is_field)
        for first, parts, is_field in groups
    ]


def _continues(previous: str, text: str, named: bool) -> bool:
    """After one tab; or, where a paste has lost the tab, after a line that was broken."""
    if not text.strip() or text.startswith("=>>"):
        return False
    if text[0] == "\t":
        return not (named and _FIELD.match(text))
    indent = len(previous.expandtabs()) - len(previous.lstrip())
    full = len(previous.strip()) + max(indent, 4 if " = " in previous else 8)
    return not named and (previous.endswith(",") or _WIDTH <= full <= _WIDTH + 1)


def blocks(lines: Sequence[Line]) -> list[Record]:
    """Nodes, queues, the server and reservations: a name, and its `name = value` lines."""
    if any('"nodes"' in line.text for line in lines[:20]):
        return _from_json(lines, "nodes")
    records = _Records()
    for line in lines:
        name, equals, value = line.text.strip().partition(" = ")
        if equals and records.found:
            records.add(name, value, line)
        elif name and line.text[0] == "\t":
            records.go_on(name)
        elif name and " " not in (name := _TITLES.sub(lambda _: "", name) if ":" in name else name):
            records.begin(name, line)
    return records.found


def _from_json(lines: Sequence[Line], container: str) -> list[Record]:
    """Token by token, so that each value keeps its line and a part of a document will do."""
    records = _Records()
    path: list[str] = []
    for line in lines:
        tokens = list(_JSON.finditer(line.text))
        for token in tokens:
            name, value = token.groups()
            shown = replace(line, text=token[0]) if len(tokens) > 1 else line
            if name is None:
                del path[-1:]
            elif value == "{":
                if path[-1:] == [container] or (not path and name[0].isdigit()):
                    records.begin(name, shown)
                    path, name = [container], ""
                path.append(name)
            elif path or not name.startswith(("pbs_", "timestamp")):
                if value[0] == '"':
                    with suppress(ValueError):
                        value = json.loads(value)
                inner = [part for part in path if part and part != container]
                records.add(".".join([*inner, name]), value, shown)
    return records.found


def _from_xml(lines: Sequence[Line], text: str) -> list[Record]:
    records = _Records()
    parent, index, position = "", 0, 0
    for token in _XML.finditer(text):
        index, position = index + text.count("\n", position, token.start()), token.start()
        name, value = token.groups()
        shown = replace(lines[index], text=token[0].partition("\n")[0])
        if value is None:
            parent = "" if name in (None, "Data", "Job") else f"{name}."
        elif name == "Job_Id":
            records.begin(value, shown)
        else:
            records.add(parent + name, html.unescape(value), shown)
    return records.found


def without_fields(lines: Sequence[Line]) -> Iterator[Line]:
    """The lines that are no part of a record, whose fields hold any words the owner likes."""
    text = "\n".join(line.text for line in lines)
    if '"job_state"' in text or "<Job_Id>" in text:
        lines = [line for line in lines if not line.text.lstrip().startswith(('"', "<", '{"'))]
    lines = [line for line in lines if not line.text.lstrip().startswith(_COMMENTS)]
    if not _FIELD.search(text):
        yield from lines
        return
    for line, is_field in fields(lines):
        if not (is_field and _FIELD.match(line.text.lstrip())):
            yield line
