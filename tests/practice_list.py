"""A practice's list in three languages, made up from patients of whom all is known."""

from datetime import date, timedelta

import numpy as np

EQUATION = "eq:prevent-cvd-10y"
HEADERS = {
    "en": "Clinic Number|Surname|DOB|Sex|Registration Status|Date of Death|BP|Date|Cholesterol|Date"
    "|HDL|Date|eGFR|Smoking status|Active problems|Repeat medication",
    "es": "NHC|Apellidos|Fecha de nacimiento|Sexo|Estado|Fecha de defunción|Tensión arterial"
    "|Fecha TA|Colesterol total (mmol/L)|Fecha analítica|HDL (mmol/L)|Fecha de alta|FGe|Tabaquismo"
    "|Problemas activos|Tratamiento actual",
    "de": "Pat.-Nr.|Nachname|Geburtsdatum|Geschlecht|Patientenstatus|Verstorben am|RR|Datum RR"
    "|Cholesterin (mmol/l)|Labordatum|HDL (mmol/l)|Erstkontakt|eGFR|Raucherstatus|Dauerdiagnosen"
    "|Dauermedikation",
}
# For each thing that can be true of a patient, what an English, a Spanish and a German list says.
WORDS = {
    "male": ("Male", "Hombre", "männlich"),
    "female": ("Female", "Mujer", "weiblich"),
    "here": ("Registered", "Activo", "aktiv"),
    "left": ("Transferred out", "Baja por traslado", "verzogen"),
    "dead": ("Deceased", "Fallecido", "verstorben"),
    "smoker": ("Light smoker (1-9 cigs/day)", "Fumador", "Raucher"),
    "no smoker": ("Current non-smoker", "Exfumador", "Nichtraucher"),
    "known_cvd": ("NSTEMI 2019", "Infarto agudo de miocardio", "Z.n. Myokardinfarkt"),
    "diabetes": ("T2DM", "Diabetes mellitus tipo 2", "Diabetes mellitus Typ 2"),
    "statin": ("Lipitor 10mg", "Atorvastatina 20 mg comprimidos", "Simvastatin 40 mg 0-0-1"),
    "bp_treated": ("Ramipril 5mg", "Enalapril 10 mg", "Candesartan 8 mg 1-0-0"),
    "trap": ("Father had MI", "Antecedentes familiares de diabetes", "Ausschluss KHK"),
    "other": ("Gout", "Lumbalgia", "Gonarthrose"),
    "doubt": ("?Angina", "Sospecha de angina", "V.a. KHK"),
    "footer": ("Total patients: 60", "Total de pacientes: 60", "Anzahl Patienten: 60"),
}


def truths(count=60):
    """Return tidy rows, with a blank for each reading that is too old."""
    random, rows = np.random.default_rng(25), []
    for at in range(count):
        is_old = at % 7 == 3
        readings = {
            "sbp": 185 if at % 20 == 8 else int(random.integers(105, 150)),
            "dbp": int(random.integers(60, 88)),
            "total_cholesterol": round(random.uniform(4, 7), 1),
            "hdl": round(random.uniform(1, 1.8), 1),
        }
        chances = {"smoker": 0.2, "known_cvd": 0.15, "diabetes": 0.15, "statin": 0.3}
        rows.append(
            {
                "id": 5000 + at,
                "age": 85 if at % 20 == 0 else int(random.integers(40, 76)),
                "sex": ("male", "female")[at % 2],
                "egfr": int(random.integers(62, 110)),
                **{name: "" if is_old else value for name, value in readings.items()},
                **{name: int(random.random() < chance) for name, chance in chances.items()},
                "bp_treated": int(random.random() < 0.3),
                "fate": {5: "dead", 9: "left"}.get(at % 15, "here"),
            }
        )
    return rows


def practice_list(path, language, doubted=()):
    """Write the list as that country's software would. The `doubted` ids may have angina."""
    said = {key: words[list(HEADERS).index(language)] for key, words in WORDS.items()}
    spelling = {"en": "%d-%b-%Y", "es": "%d/%m/%Y", "de": "%d.%m.%Y"}[language]

    def ago(years):
        return f"{date.today() - timedelta(365.25 * years):{spelling}}"

    def number(value):
        return str(value) if language == "en" else str(value).replace(".", ",")

    def items(row, *names):
        return " | ".join(said[name] for name in names if row.get(name))

    lines = [HEADERS[language].split("|")]
    for at, row in enumerate(truths()):
        taken = ago((1 if row["sbp"] else 8) + at / 100)
        row |= {"trap": at % 3 == 0, "other": at % 4 == 0, "doubt": row["id"] in doubted}
        lines.append(
            [
                *(row["id"], f"Madeup{at}", ago(row["age"] + 0.1 + at / 100), said[row["sex"]]),
                # A death is shown by its date, by the status, or by both.
                said["here" if at == 5 else row["fate"]],
                ago(0.5) if row["fate"] == "dead" and at != 20 else "",
                *(f"{row['sbp'] or 190}/{row['dbp'] or 90}", taken),
                *(number(row["total_cholesterol"] or 5.5), taken, number(row["hdl"] or 1.2)),
                *(taken if language == "en" else ago(12), row["egfr"]),
                said["smoker" if row["smoker"] else "no smoker"],
                items(row, "trap", "known_cvd", "other", "diabetes", "doubt"),
                items(row, "statin", "bp_treated"),
            ]
        )
    lines += [[""] * 16, [said["footer"], *[""] * 15]]
    path.write_text("\n".join(";".join(map(str, line)) for line in lines), "utf-8")
    return path
