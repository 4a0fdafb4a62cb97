"""Commands by which a job's owner shows what the bot may not see. They need nothing installed."""

from diagnosis.model import Job
from diagnosis.schedulers.slurm.parsers.values import whole_id
from diagnosis.text import shell

USE_COLUMNS = "JobID,TRESUsageInTot"
_COLUMNS = (
    "JobID,JobName,User,State,ExitCode,Elapsed,Timelimit,AllocCPUS,TotalCPU,ReqMem,MaxRSS,WorkDir,"
    "SubmitLine"
)
_LAST_FAILURE = "$(sacct -nPX -S now-7days -E now -s F,TO,OOM,NF -o JobID | tail -1)"
# It has no single quote and no "!", so that it can be typed into any shell, csh too. A log is one
# that Slurm names, one with the job's id, or one without any id that was written as the job ended.
_SHOW = (
    "a() { sacct -nPXj $j -o $1 | head -1; }",
    'cd "$(a WorkDir)"',
    # The script: as Slurm kept it, or else its file if that has not changed since.
    '{ scontrol write batch_script $j - | grep ""'
    ' || sacct -Bj $j | sed "1d;/^Batch Script/Q" | grep -A999 "^#"'
    ' || for w in $(a SubmitLine); do [ -f $w ] && grep -q "^#SBATCH" $w'
    ' && find $w -not -newermt "$(a Submit) 1 sec" -exec cat {} +; done; echo; }',
    "scontrol show job $j",
    f"sacct -Pj $j -o {_COLUMNS}",
    f"sstat -anPj $j -o {USE_COLUMNS}",
    'a State | grep -q PEND && sinfo -o "%P %a %l %t %c %m %G %N"',
    'f() { find "$(a WorkDir)" -maxdepth 3 -type f "$@"; }',
    '{ scontrol show job $j | sed -n "s/^ *Std[OE]..=//p"',
    # Of an array, the tasks that failed.
    '{ for t in $(sacct -nPXj $j -s F,TO,OOM -o JobID | grep _ | head); do f -name "*$t.*"; done'
    ' | grep . || f -name "*$j*"; } | grep -E "[.](log|(std)?(out|err)|txt)$"',
    'f -newermt "$(a End) 5 sec ago" -not -newermt "$(a End) 2 sec"'
    ' | grep -E "[.](log|(std)?(out|err))$" | grep -Ev "[0-9]{4}[^/]*$"',
    '} | sort -u | head | xargs -rd "\\n" tail -vn 40',
)


def show(job: Job) -> str:
    which = shell.quote(whole_id(job.id)) if job.id else f"{_LAST_FAILURE}; [ $j ] || exit"
    return shell.command("sh", "-c", "; ".join(["exec 2>/dev/null", f"j={which}", *_SHOW]))


def measure(job: Job) -> str:
    number = job.native.get("jobid") or job.id or "JOBID"
    return shell.chain(
        shell.command("scontrol", "show", "job", number),
        shell.command("sstat", "-anP", "-j", number, "-o", USE_COLUMNS),
    )
