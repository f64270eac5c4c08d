# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -v notes=FILE -f ioctl_parse.awk -f ioctl_probe.awk ARGUMENTS COMMANDS UNIT
# Prints probes: C that has the compiler measure the structs which UNIT's commands take.
# The file of notes says what each probe is of:
#   @declares COMMAND
#   @takes    COMMAND STRUCT DIRECTION
#   @struct   STRUCT NAME                                  the probe has its size
#   @member   STRUCT PROBE NAME TYPE REFERENCE DIMS SHAPE  offset, sign, and a size a dimension
#   @constant ENUM PROBE NAME                              the low and the high word

# The last word keeps a compiler from shortening the zeros before it.
function probe(values)
{
	print "unsigned sb_probe_" ++nr_probes "[] = { " values ", 1 };"
	return nr_probes
}

function describe_enum(tag,    i, name, n)
{
	if (tag in described)
		return described[tag]
	described[tag] = ++nr_probes
	for (i = 1; i <= nr_members[tag]; i++) {
		name = member_name[tag, i]
		n = probe(name ", (0LL + " name ") >> 32")
		print "@constant", described[tag], n, name >notes
	}
	return described[tag]
}

# A bit-field has no offset to ask for, so it shows itself in a struct that has only it set.
function probe_bits(id, name, words,    sign)
{
	sign = probe(words == "" ? 0 : "(" words ")-1 < 0")
	print "sb_type_" id " sb_bits_" sign " = { ." name " = -1 };"
	return sign
}

function describe_member(id, holder, tag, i,    name, type, shape, value, sizes, dim, reference, n)
{
	name = member_name[tag, i]
	type = member_type[tag, i]
	shape = member_shape[tag, i]
	value = "((sb_type_" id " *)0)->" name
	sizes = shape == "flexible" ? 0 : "sizeof(" value ")"
	for (dim = 0; dim < member_dims[tag, i]; dim++) {
		value = value "[0]"
		sizes = sizes ", sizeof(" value ")"
	}
	reference = 0
	if (type ~ /^enum /)
		reference = describe_enum(type)
	else if (type ~ /^(struct|union) /)
		reference = describe_struct(type, "typeof(" value ")", holder "." name)
	sub(/ .*/, "", type)
	if (shape == "bits")
		n = probe_bits(id, name, member_words[tag, i])
	else
		n = probe("__builtin_offsetof(sb_type_" id ", " name "), " \
			  (type == "int" ? "(typeof(" value "))-1 < 0" : 0) ", " sizes)
	print "@member", id, n, name, type, reference, dim, shape >notes
}

# The members of an anonymous struct or union count as their holder's own, as they do in C.
function describe_members(id, holder, tag,    i)
{
	for (i = 1; i <= nr_members[tag]; i++) {
		if (member_name[tag, i] == "")
			describe_members(id, holder, member_type[tag, i])
		else
			describe_member(id, holder, tag, i)
	}
}

# @spelling is C for the type. One with no name of its own goes by @name.
function describe_struct(tag, spelling, name,    id)
{
	if (!(tag in nr_members))
		return 0
	if (tag in described)
		return described[tag]
	if (tag in typedef_of)
		name = typedef_of[tag]
	else if (tag !~ / [0-9]+$/)
		name = substr(tag, index(tag, " ") + 1)
	id = described[tag] = nr_probes + 1
	print "typedef " spelling " sb_type_" id ";"
	print "@struct", probe("sizeof(sb_type_" id ")"), name >notes
	describe_members(id, name, tag)
	return id
}

# _IOR() and its kin put their type in the line's first sizeof.
function declared_type(line)
{
	if (!match(line, /sizeof *[(][^()]*[)]/))
		return ""
	line = substr(line, RSTART, RLENGTH - 1)
	sub(/^sizeof *[(]/, "", line)
	return line
}

function struct_in(spelling,    type)
{
	tokenize(spelling)
	type = parse_specifiers()
	return type ~ /^(struct|union) / ? type : ""
}

function describe_command(command, spelling,    i, direction, tag, id)
{
	if (struct_in(spelling) != "")
		print "@declares", command >notes
	direction = "declared"
	for (i = 1; i <= nr_overrides && names[command] !~ overridden[i]; i++)
		;
	if (i <= nr_overrides) {
		direction = directions[i]
		spelling = spellings[i] != "" ? spellings[i] : spelling
		sub(/[*] *$/, "", spelling)
	}
	tag = struct_in(spelling)
	# What follows the name makes it a pointer or an array.
	if (tag == "" || direction == "hex" || at <= nr_tokens || base_dims)
		return
	if ((id = describe_struct(tag, spelling)))
		print "@takes", command, id, direction >notes
}

BEGIN {
	print "@unit" >notes
}

FILENAME == ARGV[1] {
	if (NF && !/^#/) {
		overridden[++nr_overrides] = "^(" $1 ")$"
		directions[nr_overrides] = $2
		spellings[nr_overrides] = NF > 2 ? $3 " " $4 : ""
	}
	next
}

FILENAME == ARGV[2] {
	names[FNR] = $2
	next
}

/^ *unsigned sb_[0-9]+[[]/ {
	commands[++nr_commands] = substr($2, 4) + 0
	declared[nr_commands] = declared_type($0)
	next
}

{
	parse($0)
}

END {
	for (n = 1; n <= nr_commands; n++)
		describe_command(commands[n], declared[n])
}
