"""Values that could single out a patient are sealed in a study file, under keys that it lacks.

A digest would not do, salted or not: patients' numbers are so few that all can be tried. Each
value is sealed twice. One key is random, and stays on the computer, so that the study runs there
on any later export. The other is worked out from the whole table, so that the study runs
wherever its table is, for someone who can see the patients anyway.
"""

import hashlib
import hmac
import os
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

from hfsdr_core.arrays import Integers
from hfsdr_core.errors import InputError
from hfsdr_core.folders import data_folder
from hfsdr_core.formats.archive import digest_of
from hfsdr_core.schema.spelling import find_name
from hfsdr_core.tables.patients.concealment import (
    has_digests,
    is_sealed,
    named_values,
    patients_of,
    personal_values,
    singles_out,
    with_values,
)
from hfsdr_core.tables.plan import Condition, Plan
from hfsdr_core.tables.reader import Table
from hfsdr_core.tables.steps_taken import SEALED

_KEY_BYTES, _TAG_BYTES = 32, 16
_PADDED_TO = 32  # bytes, so that a value's length does not show


def sealed(plan: Plan, table: Table, as_read: Table) -> Plan:
    """Return the plan with its personal values sealed. `table` has every row and column."""

    @cache
    def keys() -> list[bytes]:
        return [*_own_key(create=True), *_table_keys([table.path])] or [secrets.token_bytes()]

    @cache
    def patients(of_raw: bool) -> Integers:
        return patients_of((as_read if of_raw else table).columns, plan)

    def seal(value: str) -> str:
        if not value or is_sealed([value]):
            return value
        return SEALED + ".".join(_seal(value, key) for key in keys())

    def sealed_condition(condition: Condition) -> Condition:
        place = find_name(condition.column, table.names)
        if (
            place is None
            or has_digests(condition)
            or singles_out(condition, table.columns[place], patients(False), plan)
        ):
            return replace(condition, values=tuple(map(seal, condition.values)))
        return condition

    def personal(name: str, values: set[str]) -> set[str]:
        # A value that was recoded is counted as it was read, and its new name as it is now.
        for source, of_raw in ((table, False), (as_read, True)):
            if values and (place := find_name(name, source.names)) is not None:
                values = personal_values(values, source.columns[place], patients(of_raw), plan)
        return values

    hidden = {name: personal(name, values) for name, values in named_values(plan).items()}
    return replace(
        with_values(plan, lambda name, value: seal(value) if value in hidden[name] else value),
        conditions=tuple(map(sealed_condition, plan.conditions)),
    )


def unsealed(plan: Plan, tables: Iterable[Path]) -> Plan:
    """Return the plan with each value that this computer's key, or one of these tables, opens."""
    keys = chain(_own_key(create=False), _table_keys(tables))
    while _has_seals(plan) and (key := next(keys, None)):
        plan = _with_all_values(plan, partial(_opened, key))
    return plan


def _has_seals(plan: Plan) -> bool:
    in_conditions = (condition.values for condition in plan.conditions)
    return any(map(is_sealed, (*in_conditions, *named_values(plan).values())))


def _with_all_values(plan: Plan, change: Callable[[str], str]) -> Plan:
    conditions = (replace(each, values=tuple(map(change, each.values))) for each in plan.conditions)
    return replace(with_values(plan, lambda _, value: change(value)), conditions=tuple(conditions))


def _own_key(*, create: bool) -> Iterator[bytes]:
    """Yield this user's key, unless there is none and none can be made."""
    path = data_folder() / "study.key"
    with suppress(OSError):
        if create and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "xb", opener=partial(os.open, mode=0o600)) as file:
                file.write(secrets.token_bytes(_KEY_BYTES))
        if len(key := path.read_bytes()) == _KEY_BYTES:
            yield key


def _table_keys(tables: Iterable[Path]) -> Iterator[bytes]:
    """Yield the key of each table that can be read. Its SHA-256, which is stored, is no help."""
    for path in tables:
        with suppress(OSError, InputError):
            if path.is_file() or path.is_dir():
                yield digest_of(path, "blake2b")


def _seal(value: str, key: bytes) -> str:
    """Encrypt by the SIV construction (Rogaway and Shrimpton): the text's tag picks its stream."""
    text = value.encode(errors="surrogatepass")
    text += b"\xff" * (-len(text) % _PADDED_TO)  # a byte that UTF-8 never has
    tag = _tag(text, key)
    return urlsafe_b64encode(tag + _masked(text, key, tag)).decode()


def _opened(key: bytes, value: str) -> str:
    """Return what a value says if this key opens it, and else the value as it is."""
    for copy in value.removeprefix(SEALED).split(".") if is_sealed([value]) else ():
        with suppress(ValueError):
            content = urlsafe_b64decode(copy)
            tag = content[:_TAG_BYTES]
            text = _masked(content[_TAG_BYTES:], key, tag)
            if hmac.compare_digest(tag, _tag(text, key)):
                return text.rstrip(b"\xff").decode(errors="surrogatepass")
    return value


def _tag(text: bytes, key: bytes) -> bytes:
    return hmac.digest(key, text, "sha256")[:_TAG_BYTES]


def _masked(text: bytes, key: bytes, tag: bytes) -> bytes:
    stream = hashlib.shake_256(key + tag).digest(len(text))
    return bytes(ours ^ theirs for ours, theirs in zip(text, stream, strict=True))
