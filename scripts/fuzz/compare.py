#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""compare.py DUMP FILE...: do our parsers read each x86 ELF file as readelf does?"""
import re
import subprocess
import sys

BASES: dict[str, str] = {"rsp": "sp", "esp": "sp", "rbp": "fp", "ebp": "fp"}


def run(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def symbols_of(path: str) -> set[str]:
    """Sized functions and objects, from the last table: .symtab if there is one."""
    table = run("readelf", "-Ws", path).split("Symbol table")[-1]
    rows = re.findall(r": (\w+) +(\w+) (?:FUNC|OBJECT|IFUNC) .* \d+ ([^@\s]+)", table)
    return {f"symbol {int(at, 16):x} {int(size, 0)} {name}" for at, size, name in rows
            if size != "0"}


def saved(cell: str, if_unset: str) -> str:
    return cell if cell.startswith("c") else if_unset if cell in "us" else "?"


def rules_of(path: str) -> dict[int, str]:
    """The rule at each row of each function; empty where the frame is beyond our unwinder."""
    rules: dict[int, str] = {}
    for entry in run("readelf", "-wNF", path).split("\n\n"):
        lines = re.sub(r" \(\w+\)", "", entry).strip().split("\n")
        span = re.search(r" FDE .*\.\.(\w+)", lines[0])
        if not span:
            continue
        for line in lines[2:]:
            row = dict(zip(lines[1].split(), line.split()))
            base, address = BASES.get(row["CFA"][:3]), int(row["LOC"], 16)
            fp = saved(row.get("rbp", row.get("ebp", "u")), "same")
            rule = f"{base}{row['CFA'][3:]} {saved(row['ra'], '?')} {fp}"
            if address < int(span[1], 16):
                kinds = {"c": rule, "u": "outermost"}
                rules[address] = kinds.get(row["ra"][0], "") if base else ""
    return rules


def agrees(dump: str, path: str) -> bool:
    rules = rules_of(path)
    theirs = symbols_of(path) | {f"rule {at:x} {rule}" for at, rule in rules.items() if rule}
    theirs |= {f"id {found}" for found in re.findall(r"Build ID: (\w+)", run("readelf", "-Wn", path))}
    printed = run(dump, path, text="".join(f"{at:x}\n" for at in rules))
    ours = set(re.sub("@.*", "", printed).splitlines())
    print(f"# {path}: {len(ours & theirs)} agree, {len(ours ^ theirs)} differ")
    for line in sorted(ours ^ theirs)[:10]:
        print("#   only", "ours:" if line in ours else "readelf's:", line)
    return bool(theirs) and ours == theirs


if __name__ == "__main__":
    sys.exit(not all([agrees(sys.argv[1], path) for path in sys.argv[2:]]))
