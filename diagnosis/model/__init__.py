"""The frozen values that every scheduler shares. Sizes are bytes, durations seconds."""

from diagnosis.model.capture import Capture, Line, Outcome
from diagnosis.model.causes import Cause
from diagnosis.model.cluster import Blocker, Host, Inventory, Queue, Site
from diagnosis.model.finding import (
    Bar,
    Basis,
    Candidate,
    Confidence,
    Doubt,
    Figures,
    Finding,
    Fix,
    Link,
    Ruling,
    Support,
)
from diagnosis.model.job import Job, State, Usage
from diagnosis.model.report import Fault, Note, Problem, Report
from diagnosis.model.request import CPUS, DISK, GPUS, MEMORY, RESOURCES, Change, Request, Resources
