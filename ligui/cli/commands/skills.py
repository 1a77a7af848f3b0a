import typer


def register(app: typer.Typer) -> None:
    skills = typer.Typer(help="List skills, or install ligui's own.", invoke_without_command=True)
    skills.callback()(_list_by_default)
    skills.command("list")(list_skills)
    skills.command()(install)
    app.add_typer(skills, name="skills")


def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_skills()


def list_skills() -> None:
    """Show every skill that an agent finds from this folder, and any file that it skips."""
    from ligui.core.elements import quote
    from ligui.tools.skills.catalogue import Catalogue

    listing = Catalogue().scan()
    for name, skill in sorted(listing.skills.items()):
        description = skill.description if skill.description.isprintable() else quote(skill.description)
        print(f"{name}\n  {description}\n  {skill.path}")
    for problem in listing.problems:
        typer.echo(f"Skipped: {problem}", err=True)


def install() -> None:
    """Copy ligui's own skills into the home folder. A file that you have edited is kept."""
    from ligui.store.home import home
    from ligui.tools.skills.install import install_skills

    for name, outcome in install_skills().items():
        print(f"{home() / 'skills' / name}: {outcome}")
