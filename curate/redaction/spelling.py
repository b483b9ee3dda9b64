"""How far a token's spelling is from that of names, judged by each two neighbouring signs."""

import string
from itertools import pairwise, product

# Each letter, and those that often follow it in the words of Python's standard library. These are
# 96% of the pairs in words, and 40% of those in random letters.
_FOLLOWERS = """
    a:bcdgiklmnprstuvwxy b:aeijlorsuy c:acehiklorstu d:adeilorstu e:abcdefgilmnopqrstvwxy
    f:aefilorstu g:aeghilnorsu h:aeiort i:abcdefglmnoprstvxz k:eis l:adefilopstuy m:abeimopsu
    n:acdefgiklnopstuv o:abcdfgiklmnoprstuvw p:adeiloprstuy q:u r:acdefgiklmnoprstuvy
    s:acehiklopstuy t:acdefhilmoprstuwy u:abcdefgilmnprst v:aei w:aehinors x:ceipt y:npst z:e
"""
_USUAL = {entry[0] + follower for entry in _FOLLOWERS.split() for follower in entry[2:]}
_SIGNS = string.ascii_letters + string.digits + "_-+/=."


def _weight(first: str, second: str) -> int:
    """Roughly the bits by which the pair speaks for chance, or if negative for a name."""
    if not first.isalnum():
        return -1 if second.isalnum() else 0
    if not second.isalnum():
        return 0 if first.isupper() else -1
    if first.isdigit():
        return 2 if second.islower() else 0
    if second.isdigit():
        return 3 if first.islower() else 2
    is_usual = (first + second).lower() in _USUAL
    if second.islower():
        return -2 if is_usual else 3
    if first.islower():
        return 1
    return 0 if is_usual else 2  # capitals may be a word, or initials


_WEIGHTS = {(ord(a), ord(b)): _weight(a, b) for a, b in product(_SIGNS, repeat=2)}


def oddness(token: bytes) -> int:
    """About 1 a sign for random letters and digits, and about -1 a sign for names."""
    return sum(map(_WEIGHTS.__getitem__, pairwise(token)))
