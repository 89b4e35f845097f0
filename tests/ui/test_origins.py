"""The column editor says where each part of a column's meaning came from."""

from hfsdr_core.schema.date_order import DateOrder
from tests.clinic import patients, write_rows
from tests.ui.test_data_page import choose


def test_each_part_names_its_origin_and_follows_the_analyst(window, settle, tmp_path):
    rows = [
        {
            "Cholesterol (mmol/L)": f"{int(each['cholesterol']) / 38.67:.1f}".replace(".", ","),
            "Scan date": f"0{1 + at % 9}/0{1 + at % 7}/2020",
            "systolic": each["systolic"] if at % 20 else "999",
            "disease": each["disease"],
        }
        for at, each in enumerate(patients(200))
    ]
    page = window.open_page("data")
    page.open_table(write_rows(tmp_path / "clinic.csv", rows, ";"), "disease")
    settle()
    page.steps.open("columns")
    editor = page.columns.editor

    def origins(row):
        page.columns.table.selectRow(row)
        settle()
        return editor.origins.text()

    assert "In mmol/L: from its name.\nDecimal comma: from its values." in origins(0)
    assert "In mmHg: from its values.\nCodes for missing: from its values." in origins(2)
    assert "first" not in origins(1)
    choose(editor.date_order, DateOrder.MONTH_FIRST)
    assert "first" not in origins(0)
    assert "Month first: you chose this." in origins(1)
