# SPDX-License-Identifier: GPL-2.0
"""Usage: strace_compare.py TRACE STRACE_OUTPUT.TID...

Fails unless, thread by thread, sysbeauty's TRACE has strace's calls with the same results,
names no constant differently, has the same numbers, strings and struct members wherever both
show one, and has 95% of the names in strace's plain arguments.
"""
import collections
import os
import re
import sys

sys.path.insert(0, os.path.dirname(__file__))
from strace_values import compare_arguments

REQUIRED_SHARE = 0.95
# So that a parser which understands nothing cannot pass.
REQUIRED_VALUES = {"numbers": 100, "strings": 20, "members": 50}

OUR_LINE = re.compile(r"[^)]*\): .*?/(\d+) (\w+\(.*)")
SLEEP_NOTE = re.compile(r" \[((likely )?woken by|slept in|waited|\w+ lock held by) [^][]*\](?=( \[[^][]*\])*$)")
# Strings, fds' paths and strace's comments hold anything.
OPAQUE = re.compile(r'"(?:[^"\\]|\\.)*"|(?<=\w)<[^<>]+>|/\*.*?\*/')
CALL = re.compile(r"(\w+)\((.*)\) += (.*)")
INNERMOST = re.compile(r"\{[^{}\[\]]*\}|\[[^{}\[\]]*\]")
CONSTANT = re.compile(r"\b_*[A-Z][A-Z0-9_]+\b")
# The headers define FUTEX_WAKE_PRIVATE and its like as these two names.
FUTEX_SHORTHAND = re.compile(r"\b(FUTEX_\w+)_PRIVATE\b")
MEMBER = re.compile(r"(\w+)(?:=|: )([\w|<]+)")


def blank(found):
    return "_" * len(found[0])


class Call:
    def __init__(self, line):
        self.line = line
        self.name, self.args, self.result = CALL.match(OPAQUE.sub("", line)).groups()
        # A string could hold what looks like the end of the arguments.
        self.whole_args = line[len(self.name) + 1:CALL.match(OPAQUE.sub(blank, line)).end(2)]
        if self.name == "futex":
            self.args = FUTEX_SHORTHAND.sub(r"\1|FUTEX_PRIVATE_FLAG", self.args)
        elif self.name == "wait4":
            # One bit with two names: wait(2) keeps WSTOPPED for waitid.
            self.args = self.args.replace("WSTOPPED", "WUNTRACED")

    def plain_names(self):
        args, found = self.args, True
        while found:
            args, found = INNERMOST.subn("", args)
        return set(CONSTANT.findall(args))

    def member_names(self):
        members = {}
        if "{" in self.args:
            for member, value in MEMBER.findall(self.args, self.args.index("{")):
                members.setdefault(member, set()).update(CONSTANT.findall(value))
        return members


def read_ours(path):
    threads = {}
    for line in open(path, errors="replace"):
        found = OUR_LINE.match(line)
        if found:
            threads.setdefault(found[1], []).append(SLEEP_NOTE.sub("", found[2]))
    return threads


def number(word):
    if word == "NULL":
        return 0
    return int(word, 8 if re.fullmatch(r"0\d+", word) else 0) if word[-1:] != "?" else None


def same_result(ours, theirs):
    our_words, their_words = ours.split(), theirs.split()
    if their_words[0] in ("-1", "?"):
        return our_words[:2] == their_words[:2]
    if our_words[0] != "NULL" and CONSTANT.match(ours):
        # strace gives a number, and then its names.
        return set(CONSTANT.findall(our_words[0])) == set(CONSTANT.findall(theirs))
    return number(our_words[0]) == number(their_words[0])


def named_differently(ours, theirs):
    """Each has a name that the other lacks. Where only one has, the other shows a number."""
    return ours - theirs and theirs - ours


class Tally:
    def __init__(self):
        self.calls = self.names = self.faults = 0
        self.missing = {}
        self.values = collections.Counter()

    def fault(self, what, ours, theirs):
        self.faults += 1
        if self.faults <= 10:
            print(f"# {what}:\n#   {ours}\n#   {theirs}")

    def add_call(self, ours, theirs):
        self.calls += 1
        if not same_result(ours.result, theirs.result):
            self.fault("another result", ours.line, theirs.line)
        our_names, their_names = ours.plain_names(), theirs.plain_names()
        our_members = ours.member_names()
        if named_differently(our_names, their_names) or any(
                named_differently(our_members.get(member, set()), names)
                for member, names in theirs.member_names().items()):
            self.fault("another name", ours.line, theirs.line)
        for kind, where, is_same in compare_arguments(ours.whole_args, theirs.whole_args):
            self.values[kind] += 1
            if not is_same:
                self.fault(f"another value in {where}", ours.line, theirs.line)
        self.names += len(their_names)
        for name in their_names - our_names:
            self.missing[name] = self.missing.get(name, 0) + 1

    def add_thread(self, our_lines, their_lines):
        for our_line, their_line in zip(our_lines, their_lines):
            ours, theirs = Call(our_line), Call(their_line)
            if ours.name != theirs.name:
                return self.fault("another call", our_line, their_line)
            self.add_call(ours, theirs)
        if len(our_lines) != len(their_lines):
            self.fault("another number of calls", len(our_lines), len(their_lines))


def main(trace, *outputs):
    threads, tally = read_ours(trace), Tally()
    for path in outputs:
        ours = threads.get(path.rpartition(".")[2], [])
        theirs = [line.rstrip() for line in open(path) if line[0] not in "-+"]
        # The first execve is made under strace's own name, which the trace leaves out.
        if theirs[0].startswith("execve(") and not ours[0].startswith("execve("):
            del theirs[0]
        tally.add_thread(ours, theirs)
    share = 1 - sum(tally.missing.values()) / tally.names
    print(f"# {tally.calls} calls, {tally.faults} differences, "
          f"{share:.1%} of {tally.names} names; missing: {tally.missing}; compared: {dict(tally.values)}")
    return tally.faults > 0 or share < REQUIRED_SHARE or any(
        tally.values[kind] < least for kind, least in REQUIRED_VALUES.items())


sys.exit(main(*sys.argv[1:]))
