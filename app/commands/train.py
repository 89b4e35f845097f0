"""`hfsdr train`: from a table to a saved model."""

import argparse
import sys
import textwrap
from dataclasses import asdict, astuple, replace
from operator import attrgetter
from pathlib import Path

from app.commands.appraisal_options import add_appraisal_options, appraisal_json, appraisal_lines
from app.commands.cost_options import add_cost_options, with_cost_options
from app.commands.model_options import warn_if_useless
from app.commands.table_options import add_table_options, audit_from, reported
from app.commands.time_options import follow_up_json
from app.console import console_progress, print_json, print_questions
from hfsdr_core.evaluation.summary import estimate_json, figures
from hfsdr_core.file_kinds import FileKind
from hfsdr_core.files import check_destination
from hfsdr_core.language import tr
from hfsdr_core.learning.classifiers import CLASSIFIERS
from hfsdr_core.model.card import ModelCard, Purpose
from hfsdr_core.model.file import rows_refusal, save_model
from hfsdr_core.model.model import Model
from hfsdr_core.model.wording import (
    candidate_words,
    case_control_note,
    cautions,
    needs_words,
    selection_words,
)
from hfsdr_core.progress import Progress
from hfsdr_core.report import brief, rivals
from hfsdr_core.schema.outcome_words import check_period, named_outcome
from hfsdr_core.study.saved import is_study_file
from hfsdr_core.study.saved.contents import study_of
from hfsdr_core.study.saved.file import check_study_name, load_study, save_study
from hfsdr_core.study.saved.outline import (
    ModelOutline,
    as_chosen,
    difference_words,
    outline_of,
    side_by_side,
)
from hfsdr_core.study.settings import PRESETS, Settings, routes_for, with_texts
from hfsdr_core.tables.confirmation import reminders
from hfsdr_core.tables.plan import Plan

_LEADERS_SHOWN, _REASONS_SHOWN = 5, 20


def configure(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add_appraisal_options(parser)
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="MODEL", help="the model file to write")
    add("--preset", choices=PRESETS)
    add("--save-study", type=Path, metavar="FILE.hfsdr-study", help="also save every choice")
    add("--selector", metavar="NAME", help="run the measurements route alone with this selector")
    add("--classifiers", metavar="NAME,..", help=f"any of {', '.join(CLASSIFIERS)}")
    add("--tuner", metavar="NAME", help="grid or pso")
    add("--seed", metavar="N")
    add_cost_options(parser)
    add("--set", action="append", default=[], metavar="SETTING=VALUE", help="any other setting")
    add("--name", default="", help="the model's name")
    add("--outcome", default="", metavar="WORDS", help="what the outcome means")
    add("--population", default="", metavar="WORDS", help="which patients the model is for")
    add("--intended-use", default="", metavar="WORDS", help="for the report")
    add("--setting", default="", metavar="WORDS", help="where and when the data were collected")
    add("--allow-patient-rows", action="store_true", help="consent to save k-NN or the exact SVM")
    add("--json", action="store_true", help="print the result as one JSON object")


def run(args: argparse.Namespace) -> None:
    model, earlier, outline = train(args, console_progress())
    if args.json:
        print_json(_as_json(model.card) | ({"earlier": asdict(earlier)} if earlier else {}))
        print_warnings(model.card)
    else:
        beside = f"\n\n{_beside(earlier, outline)}" if earlier else ""
        print(f"{describe(model.card)}{beside}\n\nSaved {args.out}")


def print_warnings(card: ModelCard) -> None:
    """Say on stderr whatever must be read before the model is used."""
    warn_if_useless(card.evidence)
    for caution in (*_doubt(card), *_cautions(card)):
        print(caution, file=sys.stderr)


def train(
    args: argparse.Namespace, progress: Progress
) -> tuple[Model, ModelOutline | None, ModelOutline]:
    """Make the model and save what `args` asks. Return it, any earlier outline, and its own."""
    saved = load_study(args.table) if is_study_file(args.table) else None
    usual = (
        saved.settings if saved and not args.preset else PRESETS[args.preset or "default"].settings
    )
    settings = _settings(args, usual)
    holds_rows = all(CLASSIFIERS[name].holds_rows for name in settings.classifiers)
    if args.out:
        if holds_rows and not args.allow_patient_rows:
            raise rows_refusal()
        check_destination(args.out, [args.table], FileKind.MODEL)
    if args.save_study:
        check_study_name(args.save_study)
        check_destination(args.save_study, kind=FileKind.STUDY)
    audit = audit_from(args, remove_all_repeats=settings.remove_all_repeats)
    cohort, inputs = reported(audit), [args.table, *audit.prepared.paths]
    if args.out:
        check_destination(args.out, inputs)
    same_outcome = saved and _asks_the_same(saved.plan, audit.plan, args)
    said = saved.purpose if saved else Purpose()
    # A model of another outcome, or another time, must not carry the last one's name.
    purpose = _purpose(args, said if same_outcome else replace(said, name="", outcome=""))
    check_period(cohort.outcome, purpose.outcome)
    settings = with_cost_options(settings, args, cohort)

    from hfsdr_core.study.run import run_study  # slow to import, so after the quick refusals

    earlier = saved.model if saved else None
    picks = earlier if saved and same_outcome and settings == saved.settings else None
    model = as_chosen(run_study(cohort, settings, progress), picks, Progress())
    model = model.changed(purpose=purpose)
    names = (each.name for each in model.measurements)
    print_questions(reminders(names, audit))
    if args.out:
        save_model(model, args.out, inputs=inputs, allow_rows=args.allow_patient_rows)
    outline = outline_of(model, threshold_by_hand=bool(picks and picks.threshold_by_hand))
    if args.save_study:
        save_study(study_of(audit, settings, purpose, outline), args.save_study, inputs[1:])
    return model, earlier, outline


def describe(card: ModelCard) -> str:
    study = card.study
    prose = [needs_words(card), *brief.findings(card), *_cautions(card)]
    leaders = [each for each in study.standings if each.complete][:_LEADERS_SHOWN]
    figure = attrgetter("mean_of_five" if study.by_mean_of_five else "auc")
    heading = tr(
        "Best AUCs on the training folds, of {count} candidates", count=len(study.leaderboard)
    )
    if study.by_mean_of_five:
        heading = tr("Best means of accuracy, precision, recall, F1 and AUC, which pick the winner")
    return "\n".join(
        [
            *(textwrap.fill(sentence, 100) for sentence in _doubt(card)),
            f"Risk of {named_outcome(card.outcome, card.purpose.outcome)}",
            candidate_words(study.chosen),
            *(textwrap.fill(sentence, 100) for sentence in prose),
            *_reasons(card),
            "\nOn unseen patients, with 95% intervals",
            *(
                f"  {each.name:<28}{each.value:>8}  ({each.interval})"
                for each in figures(card.evidence, card.threshold)
            ),
            *appraisal_lines(card),
            "\n" + heading,
            *(f"  {figure(each):.3f}  {candidate_words(each)}" for each in leaders),
        ]
    )


def _doubt(card: ModelCard) -> list[str]:
    """Return the sentence on a score that is not beaten, with the command that recalibrates it."""
    words, equation = rivals.doubt_words(card), rivals.to_recalibrate(card)
    if equation:
        words += f" To do so: hfsdr validate {equation.name} TABLE --target COL --recalibrate MODEL"
    return [words] if words else []


def _beside(earlier: ModelOutline, new: ModelOutline) -> str:
    if earlier.version == new.version:
        return "This is the same model as the study gave before."
    rows = [("Beside the earlier model", "Earlier", "Now"), *side_by_side(earlier, new)]
    lines = [f"  {caption:<26}{before:<30}  {now}" for caption, before, now in rows]
    return "\n".join([*lines, textwrap.fill(difference_words(earlier, new), 100)])


def _asks_the_same(saved: Plan, now: Plan, args: argparse.Namespace) -> bool:
    return saved.horizon_days == now.horizon_days and args.target in (None, saved.target)


def _purpose(args: argparse.Namespace, usual: Purpose) -> Purpose:
    words = args.name, args.outcome, args.population, args.intended_use, args.setting
    return Purpose(*(new or old for new, old in zip(words, astuple(usual), strict=True)))


def _settings(args: argparse.Namespace, usual: Settings) -> Settings:
    given = {name: getattr(args, name) for name in ("selector", "classifiers", "tuner", "seed")}
    if args.selector is not None:
        given["routes"] = ",".join(routes_for(args.selector.strip().lower()))
    given |= dict(each.partition("=")[::2] for each in args.set)
    texts = {name: text for name, text in given.items() if text is not None}
    return with_texts(usual, texts)


def _cautions(card: ModelCard) -> list[str]:
    study, given = card.study, card.study.settings.get("prevalence")
    note = "" if given else case_control_note(card.outcome, study.prevalence, study.patients.used)
    return cautions(card) + [f"{note} Use --prevalence."] * bool(note)


def _reasons(card: ModelCard) -> list[str]:
    reasons = selection_words(card.study, {})
    lines = [f"  {name}. {sentence}" for name, sentence in reasons.items()]
    if len(lines) > _REASONS_SHOWN:
        lines[_REASONS_SHOWN:] = [f"  --json has the other {len(lines) - _REASONS_SHOWN}."]
    return ["\nWhy these measurements", *lines] if lines else []


def _as_json(card: ModelCard) -> dict[str, object]:
    study, chosen = card.study, card.study.chosen
    return {
        "rows_used": study.flow.rows_used,
        "patients": study.patients.used,
        "duplicates_removed": study.flow.duplicates_removed,
        "outliers_removed": study.outliers_removed,
        "outcome": {"column": card.outcome.column, "positive": card.outcome.positive},
        "follow_up": follow_up_json(card.evidence),
        "model": {
            "route": chosen.candidate.route,
            "selector": chosen.candidate.selector,
            "classifier": chosen.candidate.classifier,
            "parameters": chosen.parameters,
            "inputs": chosen.measurements,
            "cost": chosen.cost,
            "threshold": card.threshold,
        },
        "selection": selection_words(study, {}),
        "estimate": estimate_json(card.evidence, card.threshold),
        "no_better_than_chance": card.evidence.no_better_than_chance,
        "cautions": [*_doubt(card), *_cautions(card)],
        **appraisal_json(card),
        "leaderboard": [
            {
                "route": each.candidate.route,
                "classifier": each.candidate.classifier,
                "features": each.features,
                "measurements": len(each.measurements),
                "auc": each.auc,
                "mean_of_five": each.mean_of_five,
                "dropped_early": not each.complete,
            }
            for each in study.leaderboard
        ],
    }
