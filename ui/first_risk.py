"""The shortest way to a risk: a published equation, chosen by the clinic's country."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from ui.responsiveness import import_for_later
from ui.widgets import dialogs
from ui.workspace import Workspace

if TYPE_CHECKING:
    from hfsdr_core.model.model import Model


def get_a_risk(workspace: Workspace, parent: QWidget) -> None:
    """Open the form with the clinic's equation. The country is asked only the first time."""
    if address := workspace.preferences.text("equation"):
        use_equation(workspace, address)
    else:
        choose_country(workspace, parent)


def choose_country(workspace: Workspace, parent: QWidget) -> None:
    """Ask for the country, and put its equation and its units in use."""
    workspace.jobs.start(
        tr("Starting"),
        lambda _: import_for_later("ui.widgets.country"),
        partial(_ask, workspace, parent),
        key="country",
    )


def use_equation(workspace: Workspace, address: str) -> None:
    """Put a published equation in use, and show its form."""

    def load(_: object) -> "Model":
        from hfsdr_core.model.equations.published import published_model

        return published_model(address)

    def use(model: "Model") -> None:
        workspace.use_model(model, Path(address))
        workspace.go_to("patient")

    workspace.jobs.start(tr("Opening the model"), load, use, key="open-model")


def _ask(workspace: Workspace, parent: QWidget, _: object) -> None:
    from ui.widgets.country import CountryDialog

    preferences = workspace.preferences
    dialog = CountryDialog(parent, preferences.text("country"))
    if dialogs.run(dialog) and (country := dialog.chosen):
        address = dialog.equation.value.address
        # Units that the clinic has chosen since stay, unless it has moved.
        if country.code != preferences.text("country"):
            for quantity, unit in country.units.items():
                preferences.remember(f"unit/{quantity}", unit)
        preferences.remember("country", country.code)
        preferences.remember("equation", address)
        workspace.library_changed.emit()
        use_equation(workspace, address)
