"""Whether the model holds at each site, in the latest patients, and in each kind of patient."""

from PySide6.QtWidgets import QWidget

from hfsdr_core.language import tr
from hfsdr_core.model.model import Model
from hfsdr_core.report import sites
from ui.evidence.subgroups import SubgroupsPanel
from ui.plots.appraisal import draw_sites
from ui.plots.card import PlotCard
from ui.plots.evidence import forest_height
from ui.widgets.cards import Notice
from ui.widgets.layout import column, holder
from ui.widgets.table import TableCard, text_columns
from ui.widgets.text import Label


def groups_panel(model: Model) -> QWidget:
    """Return the check by site or date, if there was one, above the subgroups."""
    subgroups = SubgroupsPanel()
    subgroups.set_model(model)
    check, evidence = model.card.appraisal.site_check, model.card.evidence
    if check is None:
        hint = Label(
            tr(
                "You can also test the model at each site, or in the latest patients. On the Data "
                "page, choose a column of sites or dates, and set its use to “Check by site or "
                "date”."
            ),
            "muted",
        )
        return holder(column(hint, subgroups, spacing=14))
    level = "warning" if sites.failures(check, evidence) or not check.judged else "good"
    question = (
        tr("Does the model hold in the latest patients?")
        if check.by_date
        else tr("Does the model hold at each site?")
    )
    forest = PlotCard(question, sites.method_words(check), forest_height(len(check.results)))
    forest.display(draw_sites, evidence, check)
    table = TableCard("The patients who were left out", fit_rows=12)
    table.table.set_columns(text_columns(sites.HEADINGS, sites.site_rows(check)))
    verdict = Notice(sites.verdict_words(check, evidence), level)
    return holder(column(verdict, forest, table, subgroups, spacing=14))
