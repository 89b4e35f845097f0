"""From launch to the first paint, and to a patient's risk, read off a virtual screen's pixels.

    python benchmarks/startup.py [PROGRAM]

PROGRAM is a frozen `hfsdr`, by default this environment's. Needs Xvfb and xdotool.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from timing import HFSDR, timed

from hfsdr_core.model.file import load_model
from hfsdr_core.scoring.patient.form import Questionnaire
from resources.bundled import SAMPLE, SAMPLE_TARGET

WIDTH, HEIGHT, ROUNDS = 1280, 800, 5
LOGO = np.s_[46:76, 18:48]
RISK_CARD = np.s_[110:230, 760:1240]
MODELS = {"the default model": (), "boosted trees": ("--classifiers", "xgb")}


@contextmanager
def virtual_screen(folder: Path) -> Iterator[np.ndarray]:
    """Start Xvfb, and yield its live pixels."""
    options = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder, "-noreset", "-nocursor"]
    with subprocess.Popen(["Xvfb", "-displayfd", "1", *options], stdout=subprocess.PIPE) as server:
        os.environ |= {"DISPLAY": f":{int(server.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        content = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")
        try:
            yield content[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4)[..., :3]
        finally:
            server.terminate()


@contextmanager
def launched(screen: np.ndarray, *command: object) -> Iterator[Callable[[], float]]:
    """Run the program, and yield a clock that started with it."""
    wait_until(lambda: not screen[LOGO].any())
    started = time.perf_counter()
    with subprocess.Popen([str(part) for part in command]) as program:
        try:
            yield lambda: time.perf_counter() - started
        finally:
            program.terminate()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("The screen never showed what was expected.")
        time.sleep(0.004)


def type_patient(model: Path) -> Callable[[], object]:
    """Each number's median and each category's first level, typed with no pause."""
    keys = ["Return"]  # past the name
    for question in Questionnaire([load_model(model)]).questions.values():
        needed = question.needed
        middle = f"{statistics.median(needed.quantiles):.0f}" if needed.quantiles else None
        keys += [*(middle or ["Down"]), "Return"]
    # With no window manager, the keyboard follows the pointer.
    command = ["xdotool", "mousemove", "100", "600", "key", "--delay", "0", *keys]
    return lambda: subprocess.run(command, check=True)


def measure(screen: np.ndarray, program: Path, model: Path) -> list[tuple[float, float]]:
    enter = type_patient(model)
    # An unhurried run puts the model in use, and shows what the timed ones must wait for.
    with launched(screen, program, model):
        time.sleep(8)
        logo, blank = screen[LOGO].copy(), screen[RISK_CARD].copy()
        enter()
        time.sleep(2)
        risk = screen[RISK_CARD].copy()
    if np.array_equal(blank, risk):
        sys.exit("Typing a patient changed nothing on the screen.")
    times = []
    for _ in range(ROUNDS):
        with launched(screen, program) as clock:
            wait_until(lambda: np.array_equal(screen[LOGO], logo))
            painted = clock()
            wait_until(lambda: np.array_equal(screen[RISK_CARD], blank))
            enter()
            wait_until(lambda: np.array_equal(screen[RISK_CARD], risk))
            times.append((painted, clock()))
    return times


def main() -> None:
    program = Path(sys.argv[1]) if sys.argv[1:] else HFSDR
    print(f"{program}, median of {ROUNDS} launches (targets: 0.7 s and 2 s)")
    with tempfile.TemporaryDirectory() as folder, virtual_screen(Path(folder)) as screen:
        model = Path(folder) / "model.hfsdr"
        for name, options in MODELS.items():
            # A new home for each, or the window would ask before replacing the model in use.
            os.environ["HFSDR_HOME"] = tempfile.mkdtemp(dir=folder)
            options = (*options, "--outcome", "heart disease now")
            timed([program, "train", SAMPLE, "--target", SAMPLE_TARGET, "--out", model, *options])
            painted, risk = np.median(measure(screen, program, model), axis=0)
            print(f"With {name}: first paint {painted:.2f} s, first risk {risk:.2f} s")


if __name__ == "__main__":
    main()
