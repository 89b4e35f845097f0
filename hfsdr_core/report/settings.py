"""The settings that a study really used, as the report lists them."""

from hfsdr_core.language import listed
from hfsdr_core.model.record import StudyRecord
from hfsdr_core.study.settings import described


def used_settings(study: StudyRecord) -> list[tuple[str, str]]:
    """Return (label, value) for each setting that had a say; a switch only if it was on."""
    stored, idle, rows = study.settings, _idle(study), []
    for name, about in described():
        value = stored.get(name)
        if name in idle or value is None or value is False or (about.zero and not value):
            continue
        if about.choices and isinstance(value, list | str):
            names = [value] if isinstance(value, str) else value
            value = ", ".join(about.choices.get(each, each) for each in names)
        rows.append((about.label, "yes" if value is True else str(value)))
    if isinstance(forced := stored.get("forced"), list) and forced:
        rows.append(("Always kept", listed(forced, 20)))
    return rows


def _idle(study: StudyRecord) -> set[str]:
    stored, routes = study.settings, {each.candidate.route for each in study.leaderboard}
    selects = routes != {"all"}
    is_hybrid = selects and stored["selector"] == "hybrid"
    by_objective = is_hybrid and stored["by_objective"]
    needs = {
        ("particles", "iterations"): stored["tuner"] == "pso",
        ("selector", "size"): selects,
        ("tau",): "components" in routes,
        ("delta", "alpha", "by_objective"): is_hybrid,
        ("drop_share",): is_hybrid and stored["drop_share"],
        ("relevance_weight", "accuracy_weight", "redundancy_weight"): by_objective,
        ("most_lost",): selects and not (by_objective or stored["size"]),
        ("tolerance", "winner"): not study.chosen_by_hand,
        ("tolerance",): stored["winner"] != "mean",
        ("repeats",): not study.held_out_rows,
        ("hold_out",): study.held_out_rows,
    }
    return {name for names, is_used in needs.items() if not is_used for name in names}
