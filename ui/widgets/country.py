"""The one question before a first risk: the country, with the equation proposed for it."""

from functools import cmp_to_key

from PySide6.QtCore import QCollator, QLocale, Qt
from PySide6.QtWidgets import QWidget

from hfsdr_core.catalogues import ENGLISH
from hfsdr_core.language import language, tr
from hfsdr_core.model.equations.catalogue import equations
from hfsdr_core.model.equations.countries import ELSEWHERE, Country, countries, find_country
from hfsdr_core.model.equations.eligibility import scope_words
from hfsdr_core.schema.spelling import find_name
from ui.widgets.controls import Choice
from ui.widgets.dialogs import Message
from ui.widgets.layout import form
from ui.widgets.text import Label


class CountryDialog(Message):
    """Asks for the country. None is guessed from the language, as a wrong one gives wrong risks."""

    def __init__(self, parent: QWidget, code: str) -> None:
        super().__init__(
            parent,
            tr("In which country are your patients?"),
            tr("Risk differs between countries, so this decides which published equation to use."),
        )
        named = {each.shown: each for each in countries()}
        if language() == ENGLISH:  # Without its own entry, "UK" would be completed as Ukraine.
            named |= {f"{other} ({c.name})": c for c in countries() for other in c.other_names}
        order = QCollator(QLocale(language())).compare
        self._named = {name: named[name] for name in sorted(named, key=cmp_to_key(order))}
        self._named[ELSEWHERE.shown] = ELSEWHERE
        self.country = Choice(tr("Country"), self._named)
        self.country.setEditable(True)  # a plain list takes no space, and forgets slow typing
        self.country.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        self.country.set_value(find_country(code))
        self.equation = Choice(tr("Equation"))
        self.facts = Label(role="muted")
        self.facts.setMinimumHeight(10 * self.facts.fontMetrics().lineSpacing())
        self.facts.setAlignment(Qt.AlignmentFlag.AlignTop)
        fields = form()
        fields.addRow(tr("Country"), self.country)
        fields.addRow(tr("Equation"), self.equation)
        self.body.addSpacing(6)
        self.body.addLayout(fields)
        self.body.addWidget(self.facts)
        self.add_button(tr("Cancel"), accepts=False)
        self.open_button = self.add_button(tr("Open the form"), accepts=True, kind="primary")
        if line := self.country.lineEdit():
            line.setPlaceholderText(tr("Type its first letters"))
            line.returnPressed.connect(self.open_button.click)  # the completion would keep the key
        self.country.currentTextChanged.connect(self._propose)
        self.equation.currentIndexChanged.connect(self._describe)
        self._propose()
        self.country.setFocus()

    @property
    def chosen(self) -> Country | None:
        """Return the country whose whole name stands in the box."""
        place = find_name(self.country.currentText(), list(self._named))
        if place is None:  # not by its code, which may be the start of another's name
            typed = self.country.currentText().casefold()
            return next(
                (c for c in countries() if typed in map(str.casefold, (c.name, *c.other_names))),
                None,
            )
        return list(self._named.values())[place]

    def _propose(self) -> None:
        country = self.chosen
        for each in (self.equation, self.open_button):
            each.setEnabled(country is not None)
        local = [country.localised(each) for each in equations().values()] if country else []
        local.sort(key=lambda each: not country or each.name != country.equation)
        self.equation.set_options({each.full_title: each for each in local})
        self._describe()

    def _describe(self) -> None:
        equation, country = self.equation.value, self.chosen
        if country is None:
            self.facts.setText("")
            return
        scope = tr(
            "It gives the risk of {outcome}, for {whom}.",
            outcome=equation.outcome_and_horizon,
            whom=scope_words(equation),
        )
        units = tr(
            "Cholesterol will be asked in {unit}. The form can change any unit.",
            unit=country.units["cholesterol"],
        )
        self.facts.setText(f"{scope}\n\n{units} {country.caution}")
