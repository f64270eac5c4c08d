# SPDX-License-Identifier: GPL-2.0
"""The arguments of a line, of strace's or of ours, as trees of values that can be compared."""
import codecs
import math
import re
from typing import NamedTuple

# What matches no group is left out: blanks, a comment, an fd's path and a pid's name.
TOKEN = re.compile(r"""
    (?<=\d)\ \([^()]*\) | \s+ | /\*.*?\*/ | (?<=\w)<(?!<)[^<>]*>
  | (?P<string>@?"(?:[^"\\]|\\.)*"(?:\.\.\.)?)
  | (?P<label>\w+)(?:=(?![=>])|:\ )
  | (?P<mark>=>|~?\[|[]{},])
  | (?P<word>\w+\((?:[^()]|\([^()]*\))*\)|<\d+\ bytes>|(?:<<|[^][{},\s<"])+|.)
""", re.X)
NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
WRAPPED = re.compile(r'(?:htons|htonl|inet_addr)\("?([^"]*)"?\)')


class String(NamedTuple):
    text: bytes
    is_cut: bool


def scalar(word):
    """A number where it is one, and else the word."""
    wrapped = WRAPPED.fullmatch(word)
    word = wrapped[1] if wrapped else "0" if word == "NULL" else word
    if all(NUMBER.fullmatch(factor) for factor in word.split("*")):
        return math.prod(int(each, 8 if re.fullmatch(r"0\d+", each) else 0) for each in word.split("*"))
    return word


def parse_items(tokens):
    """Up to a closing bracket, as (label, value). Of "in => out" only the first is kept."""
    items, label, parts = [], None, []
    for token in tokens:
        text = token[token.lastgroup]
        if token.lastgroup == "label":
            label = label or text
        elif token.lastgroup == "string":
            body = text[text.index('"') + 1:text.rindex('"')]
            parts.append(String(codecs.escape_decode(body.encode())[0], text.endswith("...")))
        elif token.lastgroup == "word":
            parts.append(scalar(text))
        elif text == "{":
            parts.append({name: value for name, value in parse_items(tokens) if name})
        elif text.endswith("["):
            elements = [value for _, value in parse_items(tokens)]
            parts.append(elements if text == "[" else None)
        elif text == "=>":
            parts.append(text)
        else:
            parts = parts[:parts.index("=>")] if "=>" in parts else parts
            items += [(label, parts[0] if len(parts) == 1 else None)] if parts else []
            label, parts = None, []
            if text != ",":
                break
    return items


def parse(arguments):
    return parse_items(token for token in TOKEN.finditer(arguments + "]") if token.lastgroup)


def same_number(ours, theirs):
    """One may show as signed what the other shows as unsigned."""
    return ours == theirs or (min(ours, theirs) < 0 and abs(ours - theirs) in (1 << 32, 1 << 64))


def same_string(ours, theirs):
    shorter, longer = sorted((ours, theirs), key=lambda each: len(each.text))
    return longer.text.startswith(shorter.text) if shorter.is_cut else shorter.text == longer.text


def compare(ours, theirs, where):
    """Yields (kind, where, is_same) for each number and string that both have."""
    if isinstance(ours, int) and isinstance(theirs, int):
        yield "members" if "." in where else "numbers", where, same_number(ours, theirs)
    elif isinstance(ours, String) and isinstance(theirs, String):
        yield "strings", where, same_string(ours, theirs)
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours.keys() & theirs.keys():
            yield from compare(ours[name], theirs[name], f"{where}.{name}")
    elif isinstance(ours, list) and isinstance(theirs, list):
        for index, pair in enumerate(zip(ours, theirs)):
            yield from compare(*pair, f"{where}[{index}]")


def compare_arguments(our_arguments, their_arguments):
    """strace names arguments only where it gives them in an order of its own, as for clone."""
    ours, theirs = parse(our_arguments), parse(their_arguments)
    for (our_name, our_value), (their_name, their_value) in zip(ours, theirs):
        if their_name:
            our_name, our_value = their_name, dict(ours).get(their_name)
        if our_name == "nmask" and isinstance(their_value, list):
            # strace gives the words of this mask, and we give the nodes.
            mask = sum(word << 64 * index for index, word in enumerate(their_value))
            their_value = [node for node in range(mask.bit_length()) if mask >> node & 1]
        yield from compare(our_value, their_value, our_name or "?")
