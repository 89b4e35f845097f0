"""Studies of format 1, which release 2.0.0 wrote. They keep the meaning that they had there."""

from dataclasses import replace

from hfsdr_core.schema.terms import says
from hfsdr_core.study.saved.contents import FORMAT_VERSION, SavedStudy
from hfsdr_core.study.settings import Settings
from hfsdr_core.tables.plan import ANY_AGE, Plan, Use


def upgrade_format_1(study: SavedStudy) -> SavedStudy:
    """Return the study with all that format 1 took for granted stated."""
    return replace(
        study,
        format_version=FORMAT_VERSION,
        plan=_with_whole_records(_with_scores_offered(study)),
        settings=_without_later_methods(study.settings),
    )


def _with_scores_offered(study: SavedStudy) -> Plan:
    """Keep a risk score among the inputs. It would now be only a score to compare with."""
    plan = study.plan
    for name in (each.name for each in study.columns if each.used):
        if says("risk_score", name) and name != plan.target and plan.choice(name).use is None:
            plan = plan.choosing(name, use=Use.OFFER)
    return plan


def _with_whole_records(plan: Plan) -> Plan:
    """Take readings of any age and every drug ever given, and offer no groups of codes."""
    joins = tuple(
        replace(join, within_days=join.within_days or ANY_AGE, whole_history=True)
        for join in plan.joins
    )
    return replace(plan, joins=joins, offers_groups=False)


def _without_later_methods(settings: Settings) -> Settings:
    """Hold still a study that follows the paper, or its own choice. Only the default moves on."""
    if "additive" in settings.classifiers:
        return settings
    return replace(settings, borrow=False, interactions=False)
