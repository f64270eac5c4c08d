# SPDX-License-Identifier: GPL-2.0
#
# Makes types of the sets in ioctl_constants.txt (the third file) and of C's enums.
# The fourth file lists the constants that the scan found: SET NAME for each.

FILENAME == ARGV[3] {
	if (NF && !/^#/ && !($1 in kind_of_set)) {
		kind_of_set[$1] = $2
		sets[++nr_sets] = $1
	}
	next
}

FILENAME == ARGV[4] {
	if ((FNR, 2) in constants) {
		value_of[$2] = constants[FNR, 0]
		add_name($1, kind_of_set[$1], $2, constants[FNR, 0], constants[FNR, 1])
	}
	next
}

function is_one_bit(number)
{
	while (number > 1)
		number /= 2
	return number == 1
}

# Some awks cannot print more than 31 bits at once.
function hex(word)
{
	return sprintf("%04x%04x", int(word / 65536), word % 65536)
}

# The first name for a value has it. A flag is one bit, which leaves out masks and mixtures.
function add_name(set, kind, name, low, high,    value)
{
	if (kind == "flags" && low && high == 4294967295)
		high = 0
	if (kind == "flags" && !(low ? !high && is_one_bit(low) : is_one_bit(high)))
		return
	if (kind == "bits" && (high || low > 63))
		return
	value = kind == "bits" ? "BIT_ULL(" low ")" : "0x" (high ? hex(high) : "") hex(low)
	if ((set, value) in has_value)
		return
	has_value[set, value]
	if (kind == "bits")
		name = "1<<" name
	names_in[set] = names_in[set] "\tNAMED(\"" name "\", " value "),\n"
}

# C has declared the sets whose names begin with sb_, and passes them 32 bits unless they end in 64.
function print_set(set, kind,    is_public)
{
	is_public = set ~ /^sb_/
	printf "static const struct sb_name %s_names[] = {\n%s\t{}\n};\n", set, names_in[set]
	printf "%sconst struct sb_type %s = { SB_%s(%s_names, %s) };\n\n",
	       is_public ? "" : "static ", set, kind == "enum" ? "ENUM" : "FLAGS", set,
	       (kind == "enum" && !is_public ? "s" : "u") (is_public && set !~ /64$/ ? 32 : 64)
}

# The index of a type in sb_ioctl_types[]. A set is printed once something uses it.
function type_index(type)
{
	if (!(type in index_of_type)) {
		index_of_type[type] = nr_types++
		types = types "\t&" type ",\n"
		if (type !~ /^sb_/)
			print_set(type, type in kind_of_set ? kind_of_set[type] : "enum")
	}
	return index_of_type[type]
}

# An enum goes by its first constant, which is the same in every unit and ABI.
function enum_type(id,    set, i, constant)
{
	set = "enum_" name_of[enumerator[id, 1]]
	for (i = 1; i <= nr_enumerators[id]; i++) {
		constant = enumerator[id, i]
		if ((constant, 2) in measured && name_of[constant] !~ /_(MAX|COUNT|LAST|NUM)$/)
			add_name(set, "enum", name_of[constant], measured[constant, 0],
				 measured[constant, 1])
	}
	return set
}

# The index in sb_ioctl_conditions[] for a word such as when=A,B. Nothing equals an unknown name.
function condition_index(word,    part, count, i, mask, values, nr_values)
{
	if (word in index_of_condition)
		return index_of_condition[word]
	count = split(word, part, /[=,]/)
	for (i = 2; i <= count; i++) {
		if (part[i] !~ /^[0-9]+$/ && !(part[i] in value_of))
			continue
		values = values " " decimal(part[i] in value_of ? value_of[part[i]] : part[i]) "U,"
		nr_values++
	}
	mask = "U32_MAX"
	if (part[1] ~ /^(if|unless)$/) {
		mask = values "0"
		gsub(/,/, " | ", mask)
		values = " 0"
		nr_values = 1
	}
	conditions = conditions sprintf("\t{ %s, %s, %d, {%s } },\n", mask,
					part[1] == "if" ? "true" : "false", nr_values, values)
	return index_of_condition[word] = ++nr_conditions
}

function print_sets(    i)
{
	for (i = 1; i <= nr_sets; i++)
		if (sets[i] ~ /^sb_/)
			print_set(sets[i], kind_of_set[sets[i]])
	print "const struct sb_type *const sb_ioctl_types[] = {\n" types "};\n"
	print "const struct sb_ioctl_condition sb_ioctl_conditions[] = {\n\t{},\n" conditions "};\n"
}
