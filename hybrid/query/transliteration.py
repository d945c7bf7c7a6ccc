"""How a name or a borrowed word, typed in Russian, may be written in Latin letters: докер, Норман, хлоропласт."""

import re

_LETTERS = "a b v g d e j z i i k l m n o p r s t u f h c ch sh sch  y  e u ia"
_TO_LATIN = str.maketrans(dict(zip(map(chr, range(ord("а"), ord("я") + 1)), _LETTERS.split(" "), strict=True)))
_OTHER_STARTS = {"g": "h", "j": "g", "s": "c", "k": "c", "u": "w", "ev": "eu", "av": "au"}  # Гарвард, Уэльс, Европа
_ALIKE = {"ph": "f", "qu": "kv", "x": "ks", "w": "v", "c": "k", "q": "k", "z": "s", "j": "g"}


def latin_spellings(russian: str) -> set[str]:
    plain = russian.replace("дж", "ж").replace("кс", "x").translate(_TO_LATIN)
    with_c = re.sub("k(?![eiy])", "c", plain)
    greek = re.sub("(?<![cps])h", "ch", with_c.replace("f", "ph"))
    spellings = {plain, with_c, greek, plain.replace("v", "w")}
    starts = ((start, other) for start, other in _OTHER_STARTS.items() if plain.startswith(start))
    return spellings | {other + with_c[len(start) :] for start, other in starts}


def sounds_alike(one: str, other: str) -> bool:
    """Vowels and endings change from language to language, and the other consonants stay."""
    shorter, longer = sorted((_consonants(one), _consonants(other)), key=len)
    return len(shorter) > 1 and (shorter == longer or (len(shorter) > 2 and shorter == longer[:-1]))


def _consonants(word: str) -> str:
    word = re.sub("(?<=.)t(?=io)", "k", word)
    word = re.sub("|".join(_ALIKE), lambda found: _ALIKE[found[0]], word)
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouyh]", "", word))
