"""For a live job that ran out of space: how full the file system and the owner's quota are now."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from diagnosis.advice import probes
from diagnosis.case.case import Case
from diagnosis.model import Bar, Cause, Finding, Job, Line, Outcome
from diagnosis.text import units
from diagnosis.text.patterns import Pattern

NEARLY_FULL = 0.97

_PATH = Pattern(r"""(?:^|[\s'"`(=])(/[\w.@+=,/-]+)""")
_TARGET = Pattern(r"""(?:exceeded|on device): '(/[^']+)'""")
_NODE_LOCAL = ("/tmp/", "/var/", "/dev/", "/local", "/run/")


@dataclass(frozen=True)
class _Gauge:
    """Bytes or files in use on one file system, against a limit."""

    device: str
    where: str
    used: int
    limit: int
    files: bool
    line: Line

    @property
    def full(self) -> bool:
        return self.used >= self.limit * NEARLY_FULL

    def figure(self, amount: int) -> str:
        return units.count(amount, "file") if self.files else units.size(amount)

    def __str__(self) -> str:
        return f"{self.figure(self.used)} of {self.figure(self.limit)}"


def with_space(case: Case, job: Job, finding: Finding) -> Finding:
    if not case.live or finding.cause != Cause.FILE_QUOTA or case.scheduler.windows:
        return finding
    folder = _folder(finding) or job.workdir
    if not folder:
        return finding
    if f"{folder}/".startswith(_NODE_LOCAL):
        case.could_not_check("the free space (the directory is local to the job's node)")
        return finding
    top = "/".join(folder.split("/")[:3])
    disks, quotas = _disks(case, folder, top), _quotas(case, job, top)
    # Lustre is asked about this path alone, so its answer names no device.
    devices = {"", *(name for disk in disks for name in (disk.device, disk.where))}
    quotas = [quota for quota in quotas if quota.device in devices or not disks]
    if not disks and not quotas:
        return finding
    gauge, sentence = _verdict(job, disks, quotas)
    return replace(
        finding.leading_with(sentence).adding(evidence=[gauge.line]),
        bars=(
            Bar("used", gauge.used, gauge.figure(gauge.used)),
            Bar("limit", gauge.limit, gauge.figure(gauge.limit)),
        ),
        culprit=gauge.where if gauge.full and gauge in disks else finding.culprit,
    )


def _verdict(job: Job, disks: Sequence[_Gauge], quotas: Sequence[_Gauge]) -> tuple[_Gauge, str]:
    where = (disks or quotas)[0].where
    if quota := next((quota for quota in quotas if quota.full), None):
        return quota, f"The quota of {job.owner} on {where} is used up: {quota}."
    if disk := next((disk for disk in disks if disk.full), None):
        return disk, f"{where} itself is full: {disk}. Tell an administrator."
    gauge = (quotas or disks)[0]
    what = f"The quota of {job.owner} on {where}" if quotas else where
    return gauge, f"{what} has room now ({gauge}): space was freed, or another quota was reached."


def _folder(finding: Finding) -> str | None:
    for pattern in _TARGET, _PATH:
        for _, match in pattern.hits(finding.evidence[:1]):
            # A shell begins its message with the path of the script that it runs.
            if pattern is _TARGET or match.start(1) > 0:
                return posixpath.dirname(posixpath.normpath(match[1]))
    return None


def _disks(case: Case, folder: str, top: str) -> list[_Gauge]:
    """The folder may be closed to the bot's account; its top is on the same file system."""
    for path in dict.fromkeys((folder, top)):
        blocks = case.attempt(probes.FREE_SPACE, path=path)
        inodes = case.attempt(probes.FREE_INODES, path=path)
        if blocks is None:
            return []
        if blocks.usable:
            files = inodes.lines if inodes and inodes.usable else ()
            return [*_df(blocks.lines, False), *_df(files, True)]
    case.could_not_check("the free space", replace(blocks, errors="") if blocks else None)
    return []


def _df(lines: Sequence[Line], files: bool) -> Iterator[_Gauge]:
    for line in lines[1:]:
        fields = line.text.split(None, 5)
        used, free = map(units.parse_int, fields[2:4]) if len(fields) == 6 else (None, None)
        if used is not None and free is not None and used + free:
            unit = 1 if files else units.KB
            yield _Gauge(fields[0], fields[5], used * unit, (used + free) * unit, files, line)


def _quotas(case: Case, job: Job, top: str) -> list[_Gauge]:
    local = case.attempt(probes.QUOTA, user=job.owner)
    lustre = case.attempt(probes.LUSTRE_QUOTA, user=job.owner, path=top)
    gpfs = case.attempt(probes.GPFS_QUOTA, user=job.owner)
    # `quota` ends with status 1 when a limit is exceeded, so its output is read however it ended.
    found = [*_columns(local.lines if local else ()), *_gpfs(gpfs.lines if gpfs else ())]
    found += [replace(gauge, device="") for gauge in _columns(lustre.lines if lustre else ())]
    tried = [c for c in (local, lustre, gpfs) if c and c.outcome is not Outcome.NOT_INSTALLED]
    if not found and not case.awaiting and not any(capture.usable for capture in tried):
        case.could_not_check("the disk quota", tried[0] if tried else local)
    return found


def _columns(lines: Sequence[Line]) -> Iterator[_Gauge]:
    """`quota` and `lfs quota`: name, then used, soft, hard and grace for blocks and for files."""
    name: list[str] = []
    for line in lines:
        fields = [*name, *line.text.replace("*", "").split()]
        # A long name stands on a line of its own.
        name = fields if len(fields) == 1 else []
        if len(fields) == 9:
            yield from _limits(fields[0], fields[1:4], fields[5:8], line)


def _gpfs(lines: Sequence[Line]) -> Iterator[_Gauge]:
    rows = [(line, line.text.split(":")) for line in lines if line.text.startswith("mmlsquota:")]
    for line, fields in rows[1:]:
        row = dict(zip(rows[0][1], fields, strict=False))
        blocks = [row.get(f"block{key}", "") for key in ("Usage", "Quota", "Limit")]
        files = [row.get(f"files{key}", "") for key in ("Usage", "Quota", "Limit")]
        yield from _limits(row.get("filesystemName", ""), blocks, files, line)


def _limits(name: str, blocks: Sequence[str], files: Sequence[str], line: Line) -> Iterator[_Gauge]:
    for figures, unit in (blocks, units.KB), (files, 1):
        used, soft, hard = map(units.parse_int, figures)
        if used is not None and (limit := soft or hard):
            yield _Gauge(name, name, used * unit, limit * unit, figures is files, line)
