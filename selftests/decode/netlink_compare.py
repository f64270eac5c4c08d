# SPDX-License-Identifier: GPL-2.0
"""Usage: netlink_compare.py TRACE STRACE_OUTPUT.TID...

Fails unless, call by call, sysbeauty's TRACE has the netlink messages that strace shows, gives
no member or attribute another value, and has 95% of the names in them.
"""
import collections
import re
import sys

REQUIRED_SHARE = 0.95

OUR_LINE = re.compile(r"[^)]*\): .*?/(\d+) (\w+\(.*)")
STRING = r'"(?:[^"\\]|\\.)*"'
CONSTANT = re.compile(r"\b[A-Z][A-Z0-9]*_\w+")
COMMENT = re.compile(r" /\*.*?\*/")
FIELD = re.compile(rf"(\w+): ({STRING}|[\w|:.-]+(?=[ ,\]}}])|)")
# These turn strace's forms into ours.
REWRITES = [(re.compile(pattern), ours) for pattern, ours in (
    # iproute2 sends zeros after some requests, and strace takes those for a header.
    (r"\{nlmsg_len=0,[^}]*\}", ""),
    (r"\{nla_len=\d+, nla_type=([\w|]+)\}(?:, )?", r"\1: "),
    (r"\[(\w+)(?:-1)?\] = ", r"\1: "),
    (r'inet_pton\(AF_INET6, "([^"]*)", &(\w+)\)', r"\2: \1"),
    (r'inet_pton\(AF_INET6, "([^"]*)"\)', r"\1"),
    (r'inet_addr\("([^"]*)"\)', r"\1"),
    (r"hton[sl]\((\d+)\)", r"\1"),
    (r'if_nametoindex\("lo"\)', "1"),
    (r"(\w)=", r"\1: "),
)]


def value_of(word):
    """Its kind and its value. Only those of one kind can be compared."""
    if re.fullmatch(r"-?\d+|0x[0-9a-f]+", word):
        # One may print a sign where the other does not.
        return "number", int(word, 0 if "x" in word else 10) % (1 << 32)
    if word.startswith('"'):
        return "bytes" if "\\" in word else "string", word
    names = frozenset(CONSTANT.findall(word))
    return ("names", names) if names else ("address" if word else "other", word)


def fields_of(line):
    fields = collections.defaultdict(list)
    for key, word in FIELD.findall(line[line.find("nlmsg_len"):]):
        fields[key].append(value_of(word))
    return fields


def names_of(line):
    return collections.Counter(CONSTANT.findall(re.sub(STRING, "", line)))


def differs(ours, theirs):
    if ours[0] != theirs[0] or ours[0] in ("bytes", "other"):
        return False
    # Where only one has a name for a flag, the other has a number.
    return ours[1] - theirs[1] and theirs[1] - ours[1] if ours[0] == "names" else ours != theirs


def main(trace, *outputs):
    threads, missing = collections.defaultdict(list), collections.Counter()
    faults, names, values = [], 0, 0
    for found in filter(None, map(OUR_LINE.match, open(trace, errors="replace"))):
        threads[found[1]].append(found[2])
    for path in outputs:
        ours = threads[path.rpartition(".")[2]]
        theirs = [COMMENT.sub("", line) for line in open(path) if line[0] not in "-+"]
        if len(ours) != len(theirs):
            faults.append(f"{len(ours)} calls, not {len(theirs)}")
        for our_line, their_line in zip(ours, theirs):
            if "nlmsg_len" not in their_line:
                continue
            # strace takes each buffer for a message of its own.
            if "<continued>" in our_line:
                their_line = their_line.partition("iov_len")[0]
            for pattern, replacement in REWRITES:
                their_line = pattern.sub(replacement, their_line)
            our_fields, their_fields = fields_of(our_line), fields_of(their_line)
            if our_fields["nlmsg_len"] != their_fields["nlmsg_len"]:
                faults.append(f"other messages in {our_line[:300]}\n#   {their_line[:300]}")
            for key, their_values in their_fields.items():
                if len(our_fields[key]) != len(their_values):
                    continue
                for pair in zip(our_fields[key], their_values):
                    values += pair[0][0] == pair[1][0] != "other"
                    if differs(*pair):
                        faults.append(f"{key} is {pair[0][1]}, not {pair[1][1]}")
            their_names = names_of(their_line)
            names += sum(their_names.values())
            missing += their_names - names_of(our_line)
    share = 1 - sum(missing.values()) / names
    for fault in sorted(set(faults))[:20]:
        print("#", fault)
    print(f"# {values} values, {len(faults)} differences, {share:.1%} of {names} names; "
          f"missing: {dict(missing)}")
    return bool(faults) or share < REQUIRED_SHARE or values < 100


sys.exit(main(*sys.argv[1:]))
