"""The one question before a first risk: the country, with the equation proposed for it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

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
            "In which country are your patients?",
            "Risk differs between countries, so this decides which published equation to use.",
        )
        named = {each.name: each for each in countries()}
        # Without its own entry, "UK" would be completed as Ukraine.
        named |= {f"{other} ({c.name})": c for c in countries() for other in c.other_names}
        self._named = dict(sorted(named.items())) | {ELSEWHERE.name: ELSEWHERE}
        self.country = Choice("Country", self._named)
        self.country.setEditable(True)  # a plain list takes no space, and forgets slow typing
        self.country.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        self.country.set_value(find_country(code))
        self.equation = Choice("Equation")
        self.facts = Label(role="muted")
        self.facts.setMinimumHeight(8 * self.facts.fontMetrics().lineSpacing())
        self.facts.setAlignment(Qt.AlignmentFlag.AlignTop)
        fields = form()
        fields.addRow("Country", self.country)
        fields.addRow("Equation", self.equation)
        self.body.addSpacing(6)
        self.body.addLayout(fields)
        self.body.addWidget(self.facts)
        self.add_button("Cancel", accepts=False)
        self.open_button = self.add_button("Open the form", accepts=True, kind="primary")
        if line := self.country.lineEdit():
            line.setPlaceholderText("Type its first letters")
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
            return next((c for c in countries() if typed in map(str.casefold, c.other_names)), None)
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
        units = country.units
        self.facts.setText(
            f"It gives the risk of {equation.outcome_and_horizon}, for {scope_words(equation)}.\n\n"
            f"Cholesterol will be asked in {units['cholesterol']}. The form can change any unit."
            f" {country.caution}"
        )
