"""What a broken export, a spreadsheet or a failing disk does to a good file."""

import json
import random

ODD_CELLS = (
    *("", " ", "NULL", "0", "-1", "1e400", "nan", "9" * 30, "1,5", "<5", "?", "-", "; ;", "? "),
    *("0000-00-00", "9999-12-31", "0001-01-01", "2015", "2015-02", "2015-02-30", "31/12/2014"),
    *("2014-01-01T25:61", "1.95603E+11", "I21", "I20-I25", "...", "(", "糖尿病", "é", "#1", "=1+1"),
    *("{x}", "a\nb", "x" * 300),
)
_ODD_VALUES = None, True, 7, -1, 0, 1.5, 1e300, 10**30, [], {}, [None], [[]], ["x"]


def damaged(content: bytes, chance: random.Random) -> bytes:
    """Return a file with one kind of damage: to its bytes, its lines, or its cells or fields."""
    if chance.random() < 0.65 and content[:1] == b"{":
        return _with_odd_fields(content, chance)
    if chance.random() < 0.65 and b"\0" not in content and content[:1] != b"{":
        return _with_odd_cells(content, chance)
    at, size = chance.randrange(len(content)), chance.choice([1, 2, 16, 512])
    before, after, lines = content[:at], content[at + size :], content.splitlines(keepends=True)
    return chance.choice(
        [
            before,
            before + after,
            before + bytes(size) + after,
            before + chance.randbytes(size) + after,
            before + b'"' + content[at:],
            content + content,
            lines[0],
            b"".join(lines[1:]),
            b"".join(lines[:2]),
            content.decode("latin-1").encode("utf-16"),
            b"",
        ]
    )


def _with_odd_cells(content: bytes, chance: random.Random) -> bytes:
    rows = [line.split(",") for line in content.decode().splitlines()]
    place, share = chance.randrange(len(rows[0])), chance.choice([0.03, 0.5, 1])
    cells, how = chance.sample(ODD_CELLS, chance.choice([1, 1, 5])), chance.random()
    for row in rows:
        if how < 0.2:  # the column is lost, or comes twice
            row[place : place + 1] *= 2 * (how < 0.07)
        elif row is not rows[0] and chance.random() < share:
            row[place] = f'"{chance.choice(cells)}"'
    return "\n".join(map(",".join, rows)).encode()


def _with_odd_fields(content: bytes, chance: random.Random) -> bytes:
    """Lose or change a field: one of a name, or half of them, or all."""
    lines = [content] if content[1:2] == b"\n" else content.splitlines()
    documents = [json.loads(line) for line in lines]
    fields = [each for document in documents for each in _fields(document)]
    name = chance.choice(list(dict.fromkeys(key for _, key in fields)))
    fields = [each for each in fields if each[1] == name]
    value = chance.choice([..., chance.choice(_ODD_VALUES), *chance.sample(ODD_CELLS, 2)])
    for holder, key in chance.sample(fields, chance.choice([1, len(fields) // 2 + 1, len(fields)])):
        holder[key] = value
        if value is ... and isinstance(holder, dict):
            del holder[key]
    return "\n".join(json.dumps(each, default=lambda _: None) for each in documents).encode()


def _fields(holder):
    if isinstance(holder, dict | list):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            yield from _fields(holder[key])
