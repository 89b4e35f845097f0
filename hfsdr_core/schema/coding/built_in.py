"""The built-in groups of diagnoses and drugs, as the data files describe them."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from hfsdr_core.language import tr
from resources.bundled import CODING

NO_GROUP = "none"  # in the data files: what is known to be in no group


@dataclass(frozen=True)
class Group:
    """A named set of codes, drugs and phrases."""

    name: str
    label: str
    part_of: str = ""
    is_drug: bool = False  # so a list of diagnoses says nothing of it, and the reverse

    @property
    def shown(self) -> str:
        return tr(self.label)


@cache
def data_file(name: str) -> dict[str, Any]:
    """Return one of the files in `resources/coding`."""
    return tomllib.loads((CODING / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def built_in_groups() -> dict[str, Group]:
    """Return the groups by their names."""
    return {
        name: Group(name, each["label"], each.get("part_of", ""), each.get("is_drug", False))
        for name, each in data_file("groups").items()
        if name != NO_GROUP
    }


def with_wholes(names: set[str] | frozenset[str]) -> frozenset[str]:
    """Return these groups and all that they are part of: a heart attack is known disease too."""
    groups = built_in_groups()
    wholes = {groups[name].part_of for name in names if name in groups} - {""} - names
    return with_wholes(names | wholes) if wholes else frozenset(names)
