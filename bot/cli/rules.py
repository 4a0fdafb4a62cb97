"""`whyjob rules`."""

import sys
from pathlib import Path

import click

from bot.cli.options import PATH, config_option, fail, read_catalogue, read_config


@click.group()
def rules() -> None:
    """Work with signatures, the rules that recognise errors."""


@rules.command("list")
@click.argument("word", default="")
@config_option
def list_rules(word: str, config: Path | None) -> None:
    """List all signatures, or those with WORD in their id, cause or file."""
    rows = [(s.id, s.cause, s.origin) for s in read_catalogue(read_config(config)).signatures]
    rows = [row for row in rows if any(word.lower() in cell.lower() for cell in row)]
    if not rows:
        fail(f"no signature has {word!r} in its id, cause or file")
    ids, causes = (max(len(row[column]) for row in rows) for column in (0, 1))
    click.echo("\n".join(f"{name:<{ids}}  {cause:<{causes}}  {file}" for name, cause, file in rows))


@rules.command()
@click.argument("name", metavar="ID")
@config_option
def show(name: str, config: Path | None) -> None:
    """Show a signature, and the answer that its example gets."""
    from difflib import get_close_matches

    from bot.authoring.check import answer
    from bot.cli.terminal import print_reports

    catalogue = read_catalogue(read_config(config))
    entries = {entry.id: entry for entry in catalogue.entries}
    if name not in entries:
        close = get_close_matches(name, entries, 3)
        hint = f"did you mean {' or '.join(close)}?" if close else "see `whyjob rules list`"
        fail(f"no signature is called {name}; {hint}")
    signature = entries[name].signature
    patterns = {"pattern": signature.patterns, "unless": signature.unless, "near": signature.near}
    patterns |= {"unless_near": signature.unless_near, "cite": signature.cite}
    rows = [("id", name), ("file", signature.origin), ("cause", signature.cause)]
    rows += [("basis", signature.basis.name.lower()), ("rests on", signature.support.value)]
    rows += [(key, pattern.source) for key, group in patterns.items() for pattern in group]
    rows += [("example", text) for text in signature.examples]
    rows += [("near_miss", text) for text in signature.near_misses]
    for key, value in rows:
        click.echo(f"{key:<12}" + value.strip().replace("\n", f"\n{'':<12}"))
    click.echo()
    print_reports([answer(signature.examples[0], catalogue)], as_json=False)


@rules.command()
@click.argument("packs", nargs=-1, type=PATH, metavar="[PACK]...")
@config_option
def check(packs: tuple[Path, ...], config: Path | None) -> None:
    """Check rule packs for mistakes, and test their examples and near misses.

    A PACK is a file or a folder. With no PACK, it checks the packs in the config or, if there are
    none, the built-in rules.
    """
    from bot.authoring.check import faults, program_faults, taken_over
    from bot.packs import load_catalogue
    from diagnosis.catalogue.index import RuleError
    from diagnosis.text import units

    paths = packs or read_config(config).rule_packs
    try:
        catalogue = load_catalogue(paths)
    except RuleError as error:
        fail(str(error))
    signatures = [s for s in catalogue.signatures if s.from_site or not paths]
    found = [f"{s.origin}: {s.id}: {fault}" for s in signatures for fault in faults(s, catalogue)]
    programs = catalogue.site_programs
    found += [f"{p.origin}: {p.id}: {fault}" for p in programs for fault in program_faults(p)]
    for line in (*found, *(f"note: {note}" for note in taken_over(catalogue))):
        click.echo(line)
    counts = {"signature": signatures, "wording": catalogue.wordings, "fault": found}
    click.echo(", ".join(units.count(len(items), noun) for noun, items in counts.items()))
    sys.exit(int(bool(found)))


@rules.command()
@click.argument("file", type=PATH, metavar="BUNDLE")
@config_option
def draft(file: Path, config: Path | None) -> None:
    """Print a draft signature for a site's pack, from a saved bundle or a log."""
    from bot.authoring.draft import NothingToDraft, draft_rule
    from bot.cli.pastes import read_file
    from diagnosis.engine.paste import Refused

    catalogue = read_catalogue(read_config(config))
    try:
        click.echo(draft_rule(read_file(str(file), catalogue), catalogue), nl=False)
    except (NothingToDraft, Refused) as error:
        fail(f"{file}: {error}")
