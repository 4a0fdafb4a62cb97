"""What is asked about a Swift run. The listings can show nothing but Swift's own log files."""

from diagnosis.case.probes import NAME, PATH, ProbeSpec, specs_in

_TIME_AND_PATH = "-printf '%T@ %TY-%Tm-%Td %TH:%TM ' -print"
# Before 0.95 there is no run directory, and the log is SCRIPT-yyyyMMdd-HHmm-RANDOM.log.
_RUN_LOG = (
    "-name swift.log -o -name swift.out -o -name 'run[0-9]*.log'"
    " -o -name '*-20??????-????-????????.log'"
)

OWNER = ProbeSpec(
    "swift_owner", "stat -L -c '%U %F' -- {path}", "the run directory", {"path": PATH}
)
ACCOUNT = ProbeSpec("swift_account", "getent passwd {user}", "the owner's home", {"user": NAME})
RUN_LOGS = ProbeSpec(
    "swift_run_logs",
    "find -H {path} -mindepth 1 -maxdepth 2 -type d -not -name 'run[0-9]*' -prune"
    f" -o -type f ( {_RUN_LOG} ) {_TIME_AND_PATH}",
    "the run's logs",
    {"path": PATH},
    private=True,
)
WORKER_LOGS = ProbeSpec(
    "swift_worker_logs",
    f"find -H {{path}} -maxdepth 1 -type f -name 'worker-*.log' {_TIME_AND_PATH}",
    "the worker logs",
    {"path": PATH},
    private=True,
)

PROBES = specs_in(globals())
