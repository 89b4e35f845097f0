"""A plot on a card, with its export menu."""

from functools import partial
from typing import Any

from ui.plots.base import Draw, Plot
from ui.plots.export import save_figure
from ui.widgets import dialogs
from ui.widgets.cards import Card
from ui.widgets.controls import menu_button


class PlotCard(Card):
    def __init__(self, title: str, subtitle: str = "", height: int = 280) -> None:
        super().__init__(title, subtitle)
        self.plot = Plot()
        self.plot.setAccessibleName(title)
        self.plot.setMinimumHeight(height)
        self.body.addWidget(self.plot, 1)
        entries = {
            "Save as PNG image…": partial(self.export, dialogs.PNG, "png"),
            "Save as SVG drawing…": partial(self.export, dialogs.SVG, "svg"),
        }
        export = menu_button("Export", entries, "quiet")
        export.setAccessibleName(f"Export {title}")
        self.add_action(export)

    def display(self, draw: Draw, *data: Any) -> None:
        self.plot.display(draw, *data)

    def export(self, filters: dialogs.Filters, suffix: str) -> None:
        name = f"{self.title.text()}.{suffix}"
        if self.plot.figure and (path := dialogs.save_file(self, "Export the plot", name, filters)):
            draw, data = self.plot.figure
            size = max(self.plot.width(), 640), max(self.plot.height(), 360)
            save_figure(path, draw, *data, size=size)
