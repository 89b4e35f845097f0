"""What the user is asked before the workspace changes. The workspace itself opens no dialog."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from ui.widgets import dialogs
from ui.workspace import Workspace

if TYPE_CHECKING:
    from hfsdr_core.model.model import Model


def choose_table(workspace: Workspace, parent: QWidget) -> None:
    """Ask for a table, and open it."""
    if path := dialogs.open_file(parent, tr("Open a table or a study"), dialogs.TABLES_OR_STUDIES):
        workspace.open_path(path)


def choose_folder(workspace: Workspace, parent: QWidget) -> None:
    """Ask for a folder of tables or of a standard's export, and open it."""
    if path := dialogs.open_folder(parent, tr("Open a folder of records")):
        workspace.open_together([path])


def choose_model(workspace: Workspace, parent: QWidget) -> None:
    """Ask for a model file, and put it in use."""
    if path := dialogs.open_file(parent, tr("Open a model"), dialogs.MODELS):
        workspace.open_model(path)


def offer_model(workspace: Workspace, parent: QWidget, model: "Model", path: Path) -> None:
    """Put a model of the library in use, but in place of another only if the user says so."""
    used = workspace.model
    if used is None or dialogs.confirm(
        parent,
        tr("Use {new:quoted} in place of {old:quoted}?", new=model.name, old=used.name),
        tr(
            "The Patient and Batch pages would change from version {old} to version {new}. Both "
            "models stay in the library, whichever you choose.",
            old=used.version,
            new=model.version,
        ),
        tr("Use the new model"),
        tr("Keep the one in use"),
    ):
        workspace.use_model(model, path)


def may_take_name(workspace: Workspace, parent: QWidget, name: str) -> bool:
    """Ask before a second model gets the name of the one in use."""
    used = workspace.model
    if used is None or used.name.casefold().split() != name.casefold().split():
        return True
    return dialogs.confirm(
        parent,
        tr("Call this model {name:quoted} too?", name=name),
        tr(
            "That is the name of the model in use. On a printout only their versions would "
            "tell the two apart."
        ),
        tr("Keep this name"),
        tr("Choose another name"),
    )


def may_discard_draft(workspace: Workspace, parent: QWidget, ask_again: bool = False) -> bool:
    """Ask before an unsaved model is lost. An answer of yes holds for that model."""
    if workspace.draft is None or workspace.draft_saved:
        return True
    if ask_again or not workspace.draft_given_up:
        workspace.draft_given_up = dialogs.confirm(
            parent,
            tr("Discard the model that you have not saved?"),
            tr("To keep it, cancel and choose Save model on the Results page."),
            tr("Discard"),
        )
    return workspace.draft_given_up
