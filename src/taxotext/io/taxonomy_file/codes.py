"""Codes that tell their own parents: 111 > 1111, 1.2 > 1.2.10, 31-33 > 311, 1000 > 1010."""

import re
from collections.abc import Collection, Iterable, Sequence

_CODE = re.compile(r"\S*\d\S*|[A-Z]{1,5}|<?\w+://\S+")
_RANGE = re.compile(r"(\w{2,})[-\u2013](\w{2,})")
_MOST_RANGES = 1000
_LONGEST = 200  # characters of a code that are searched for a parent


def are_codes(values: Collection[str]) -> bool:
    """Return whether the filled `values` are mostly ids, and not words."""
    filled = set(filter(None, values))
    return 5 * sum(len(v) < 300 and bool(_CODE.fullmatch(v)) for v in filled) > 4 * len(filled)


def is_tree(codes: Sequence[str]) -> bool:
    """Return whether the codes prove a tree: all of them fit into it, level by level."""
    parents = parents_by_prefix(codes)
    if not any(parents.values()) or _are_running_numbers(codes):
        return False
    ranges = _ranges(set(codes))
    stems = _stems(sorted(set(codes) - ranges.keys()))
    tops = [stem for code, stem in stems.items() if not parents[code]]
    outline = _is_outline(stems.values())
    if len({len(re.findall(r"\w+", top)) if outline else len(top) for top in tops}) > 1:
        return False
    # 1, 2, 12 and 27 may be any four numbers, unless each is listed straight after its parent.
    numbers = (
        all(re.fullmatch(r"[1-9]\d{0,17}", code) for code in codes) and min(map(len, codes)) == 1
    )
    return not numbers or sorted(codes) == list(codes) != sorted(codes, key=int)


def is_flat(codes: Sequence[str]) -> bool:
    """Return whether nothing in the codes suggests a tree."""
    alike = len({code.isalpha() for code in codes}) == 1
    return _are_running_numbers(codes) or (alike and not any(parents_by_prefix(codes).values()))


def _are_running_numbers(codes: Sequence[str]) -> bool:
    """Return whether they are most of the numbers from the first to the last: 1 is not above 10."""
    if not all(re.fullmatch(r"0|[1-9]\d{0,17}", code) for code in codes):
        return False
    numbers = set(map(int, codes))
    return 2 * len(numbers) > max(numbers) - min(numbers) + 1


def _is_outline(stems: Iterable[str]) -> bool:
    """In an outline 1.10 follows 1.9. Elsewhere 01.11 is under 01.1."""
    return any(re.match(r"\w[.-]\w|\w+[.-]\w+[.-]\w", stem) for stem in stems)


def parents_by_prefix(codes: Sequence[str]) -> dict[str, str]:
    """Return each code's parent, or "" at the top."""
    known = set(codes)
    ranges = _ranges(known)
    stems = _stems(sorted(known - ranges.keys()))
    by_stem = {stem: code for code, stem in stems.items()}
    outline = _is_outline(by_stem)

    def parent(code: str) -> str:
        stem = stems.get(code, "")
        for end in range(min(len(stem) - 1, _LONGEST), 0, -1):
            if stem[:end] in by_stem and not (outline and stem[end - 1 : end + 1].isalnum()):
                return by_stem[stem[:end]]
        first, last = ranges.get(code, (code, code))
        around = (
            other
            for other, (low, high) in ranges.items()
            if other != code and low <= first[: len(low)] and last[: len(high)] <= high
        )
        return next(around, "")

    return {code: parent(code) for code in codes}


def _ranges(codes: set[str]) -> dict[str, tuple[str, str]]:
    """Return the codes such as 31-33 with their ends, inner ranges first."""
    matches = filter(None, map(_RANGE.fullmatch, sorted(codes)))
    ends = {m[0]: (m[1], m[2]) for m in matches if len(m[1]) == len(m[2])}
    # 01-02 beside 01 and 02-01 is a child of 01.
    if len(ends) > _MOST_RANGES or any(
        low > high or (low.isdecimal() and low in codes) for low, high in ends.values()
    ):
        return {}
    by_start = sorted(ends.items(), key=lambda each: each[1][0], reverse=True)
    return dict(sorted(by_start, key=lambda each: each[1][1]))


def _stems(codes: list[str]) -> dict[str, str]:
    """Return each code without the zeros that pad all to one length, or a check digit."""
    bare = [re.sub(r"^(\d{6,})-\d$", r"\1", code).replace("-", "") for code in codes]
    if len(set(map(len, bare))) != 1 or not any(code.endswith("00") for code in bare):
        return {code: code for code in codes}
    # Where a level has two digits, its first member is 01, and 10 is not above 11.
    paired = 50 * sum(bool(re.match(r"(..)+0[1-9]", code)) for code in bare) > len(bare)
    width, least = 1 + paired, 2 if len(bare[0]) > 4 else 1
    sizes = (max(least, -(-len(code.rstrip("0")) // width) * width) for code in bare)
    return {code: each[:size] for code, each, size in zip(codes, bare, sizes, strict=True)}
