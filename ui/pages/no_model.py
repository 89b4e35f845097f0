"""What the pages that need a model show while none is ready for use."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.scoring.patient.wording import lacks_outcome_words, outcome_words
from ui.first_risk import get_a_risk
from ui.model_choice import describe
from ui.questions import choose_model
from ui.widgets.controls import button
from ui.widgets.page import Page


def model_is_ready(
    page: Page, purpose: str, icon: str, beside: Mapping[Path, Model] | None = None
) -> bool:
    """Return whether the model in use, and those `beside` it, can be used. If not, show why."""
    workspace = page.workspace
    if workspace.model is None or workspace.model_path is None:
        _ask_for_model(page, purpose, icon)
        return False
    for path, model in {workspace.model_path: workspace.model, **(beside or {})}.items():
        if lacks_outcome_words(model):
            _ask_for_words(page, path, model, icon)
            return False
    return True


def _ask_for_words(page: Page, path: Path, model: Model, icon: str) -> None:
    workspace = page.workspace
    say = button(
        tr("Put it into words…"), partial(describe, workspace, page, path, model), "primary"
    )
    other = button(tr("Choose another model"), partial(workspace.go_to, "models"))
    if path in workspace.beside:
        other = button(tr("Take it off the form"), partial(workspace.update_model, path, None))
    page.set_subtitle("")
    page.show_empty(
        tr("What does this model predict?"),
        tr(
            "{name:quoted} could only say {heading:quoted}, which no patient or colleague would "
            "understand. You are asked only once.",
            name=model.name,
            heading=tr("Risk of {outcome}", outcome=outcome_words(model)),
        ),
        say,
        other,
        icon=icon,
    )
    say.setFocus()


def _ask_for_model(page: Page, purpose: str, icon: str) -> None:
    workspace = page.workspace
    page.set_subtitle("")
    text = purpose + " " + tr("Use a published one, one that you were given, or train your own.")
    opener = partial(choose_model, workspace, page)
    if workspace.in_clinic_mode:
        text = tr(
            "No approved model could be opened. Leave clinic mode in the View menu to mend that."
        )
        buttons = []
    elif workspace.draft and not workspace.draft_saved:
        text = purpose + " " + tr("Save the one that you have trained, to put it in use.")
        results = button(tr("Go to Results"), partial(workspace.go_to, "results"), "primary")
        buttons = [results, button(tr("Open a model file…"), opener)]
    else:
        equation = button(
            tr("Use a published equation"), partial(get_a_risk, workspace, page), "primary"
        )
        models = button(tr("Choose a model"), partial(workspace.go_to, "models"))
        buttons = [equation, models, button(tr("Open a model file…"), opener)]
    page.show_empty(tr("No model is in use"), text, *buttons, icon=icon)
