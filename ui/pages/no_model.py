"""The empty state of the pages that need a model in use."""

from functools import partial

from ui.widgets.controls import button
from ui.widgets.page import Page


def ask_for_model(page: Page, purpose: str, icon: str) -> None:
    workspace = page.workspace
    page.set_subtitle("")
    if workspace.library.paths():
        first = button("Choose a model", partial(workspace.go_to, "models"), "primary")
        second = button("Open a model file…", workspace.choose_model)
    else:
        first = button("Open a model file…", workspace.choose_model, "primary")
        second = button("Try the sample", workspace.open_sample)
    text = f"{purpose} Use one that you were given, or train one on your clinic's table."
    page.show_empty("No model is in use", text, first, second, icon=icon)
