"""Where the bundled files are."""

from pathlib import Path

# Wheels and the frozen bundle both keep this package as a plain folder.
FOLDER = Path(__file__).parent

SAMPLE = FOLDER / "cleveland.csv"
SAMPLE_TARGET = "disease"
SAMPLE_AUTHORS = ("Janosi", "Steinbrunn", "Pfisterer", "Detrano")
SAMPLE_CREDIT = (
    "The sample is the Cleveland table (303 patients) of the UCI Heart Disease data, "
    f"by {', '.join(SAMPLE_AUTHORS[:-1])} and {SAMPLE_AUTHORS[-1]} (CC BY 4.0)."
)

EQUATIONS = FOLDER / "equations"
CODING = FOLDER / "coding"
CATALOGUES = FOLDER / "locale"
VOCABULARY = FOLDER / "vocabulary"
# A raw export with dates, follow-up and a sheet of results. benchmarks/made_up_export.py makes it.
MADE_UP_EXPORT = FOLDER / "made-up-clinic.xlsx"

# A build copies the manual into this package; a checkout keeps it at the top.
DOCS = FOLDER / "docs" if (FOLDER / "docs").is_dir() else FOLDER.parent / "docs"
