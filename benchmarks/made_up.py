"""Long and wide made-up tables, for sizes that no public table has."""

import random
from pathlib import Path

_HEADER = "patient,age,sex,systolic,cholesterol,bmi,glucose,heart_rate,smoker,ward,marker,event\n"


def write_table(path: Path, rows: int, sites: int = 0) -> Path:
    """Write a clinic's patients, who come from so many `sites` in turn if there are any."""
    chance = random.Random(rows)
    with path.open("w") as file:
        file.write("site," * bool(sites) + _HEADER)
        for row in range(rows):
            age, pressure, lipid, mass, sugar, pulse, marker = (chance.gauss() for _ in range(7))
            male, smoker = chance.random() < 0.5, chance.random() < 0.25
            strain = 0.7 * age + 0.9 * max(pressure, -0.3) + 0.3 * lipid + 0.5 * smoker * male
            ill = chance.random() < 1 / (1 + 2.718 ** (1.2 - strain))
            glucose = "" if chance.random() < 0.05 else f"{100 + 12 * sugar:.0f}"
            file.write(f"Site {row % sites}," if sites else "")
            file.write(
                f"{row:08},{55 + 8 * age:.0f},{'MF'[not male]},{135 + 14 * pressure:.0f},"
                f"{220 + 28 * lipid:.0f},{28 + 3 * mass:.1f},{glucose},{75 + 8 * pulse:.0f},"
                f"{'yes' if smoker else 'no'},{chance.choice('ABCDE')},{marker:.2f},{ill:d}\n"
            )
    return path


def write_wide_table(path: Path, rows: int, columns: int) -> Path:
    """Write standard normal columns, of which the first two raise the risk."""
    chance = random.Random(columns)
    with path.open("w") as file:
        file.write("".join(f"marker_{at}," for at in range(columns)) + "event\n")
        for _ in range(rows):
            values = [chance.gauss() for _ in range(columns)]
            ill = chance.random() < 1 / (1 + 2.718 ** (-2 * values[0] - values[1]))
            file.write("".join(f"{value:.2f}," for value in values) + f"{ill:d}\n")
    return path


def write_equation_patients(path: Path, rows: int) -> Path:
    """Write patients who are within all the equations' ranges, so that each costs a full risk."""
    chance = random.Random(rows)
    between = chance.uniform
    with path.open("w") as file:
        file.write("patient,age,sex,sbp,total_cholesterol,hdl,egfr,smoker,diabetes,bp_treated\n")
        for row in range(rows):
            male, smoker, treated = (chance.random() < share for share in (0.5, 0.2, 0.3))
            file.write(
                f"{row:08},{chance.randint(40, 74)},{'male' if male else 'female'},"
                f"{chance.randint(100, 179)},{between(3.5, 8):.1f},{between(0.8, 2.2):.2f},"
                f"{between(50, 115):.0f},{smoker:d},0,{treated:d}\n"
            )
    return path
