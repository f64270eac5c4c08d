# SPDX-License-Identifier: GPL-2.0
#
# Makes the fields of module/decode/ioctl/layout.h from the measured structs and the rules of
# ioctl_members.txt (the fifth file). Equal runs of fields are kept once, so a struct that is
# the same in both ABIs costs nothing more.

BEGIN {
	# These bound the engine's stack, and its work in a probe.
	MAX_DEPTH = 8
	MAX_STEPS = 500
	ARRAY_LIMIT = 32

	padding = "(^|_)(reserved|rsvd?|resv|pad|padding|unused|spare|filler|dummy|align)[_0-9]*$"
	bit_patterns = "^sb_(hex64|no_long_flags)$"
	split("key limit size counted pairs in out", list)
	for (i in list)
		flag_of_word[list[i]] = "|" toupper(list[i])
}

FILENAME == ARGV[5] {
	if (/^[^#\t]/) {
		section[++nr_sections] = "^(" $1 ")$"
	} else if (NF && $1 !~ /^#/) {
		rule = nr_sections SUBSEP (++nr_rules[nr_sections])
		rule_members[rule] = "^(" $1 ")$"
		$1 = ""
		rule_words[rule] = $0 " "
	}
	next
}

# The words of the first rule that matches, with a space on either side of each.
function words_for(holder, name,    i, j, list, count)
{
	if (!(holder in sections_of)) {
		sections_of[holder] = ""
		for (i = 1; i <= nr_sections; i++)
			if (holder ~ section[i])
				sections_of[holder] = sections_of[holder] " " i
	}
	count = split(sections_of[holder], list)
	for (i = 1; i <= count; i++)
		for (j = 1; j <= nr_rules[list[i]]; j++)
			if (name ~ rule_members[list[i], j])
				return rule_words[list[i], j]
	return " "
}

function field(name, offset, size, kind, reference, flags, rest)
{
	if (!(name in name_offset)) {
		name_offset[name] = pool_size + 0
		pool_size += length(name) + 1
		pool[++nr_names] = name
	}
	return sprintf("\t{ %d, %d, %d, %d, 0%s, %s%s }, /* %s */\n", name_offset[name], offset,
		       size, reference, flags, kind, rest, name)
}

# Returns the index of the first field.
function keep_run(run)
{
	if (!(run in index_of_run)) {
		index_of_run[run] = nr_fields + 0
		runs[++nr_runs] = run
		nr_fields += gsub(/\n/, "\n", run)
	}
	return index_of_run[run]
}

function set_value(m, type)
{
	kind_of[m] = "VALUE"
	target_of[m] = type_index(type)
}

# What the member is, or the innermost element of an array.
function choose_type(m, size,    word, count, i, type, inner)
{
	count = split(rule_of[m], word)
	for (i = 1; i <= count; i++)
		if (word[i] ~ /^sb_/ || word[i] in kind_of_set)
			type = word[i]
	if (type_of[m] ~ /^(struct|union)$/) {
		inner = reference_of[m]
		if (!build(inner))
			return hide(m)
		kind_of[m] = "STRUCT"
		target_of[m] = first_field[inner]
		holds_secret[m] = holds_secret[inner]
		captures[m] = captures[inner]
		steps[m] += captures[inner] ? steps[inner] : 0
		depth[m] = depth[inner]
		return
	}
	if (type_of[m] == "opaque" || size > 8)
		return hide(m)
	if (type_of[m] == "pointer" && type != "sb_string" && type != "sb_ioctl_partition")
		type = "sb_address64"
	else if (type_of[m] == "be")
		type = "sb_ioctl_big_endian"
	else if (type_of[m] == "enum" && (type == "" || type ~ bit_patterns))
		type = enum_type(reference_of[m])
	else if (type == "")
		type = measured[m, shape_of[m] != "bits"] ? "sb_s64" : "sb_u64"
	if (measured[m, shape_of[m] != "bits"] && type !~ bit_patterns &&
	    !(type in kind_of_set && kind_of_set[type] != "enum"))
		flags_of[m] = flags_of[m] "|SIGNED"
	captures[m] = type ~ /^sb_(fd|string|ioctl_partition)$/
	set_value(m, type)
}

function plain(m)
{
	return captures[m] ? "" : "|PLAIN"
}

# Makes it bytes that only string_size shows.
function hide(m)
{
	set_value(m, "sb_ioctl_bytes")
	is_hidden[m] = is_opaque[m] = 1
}

# Wraps the element in an array for each dimension. A row of bytes is one value.
function add_dimensions(m,    dim, size, count)
{
	dim = dims_of[m]
	if (!dim || is_opaque[m])
		return
	is_hidden[m] = rule_of[m] !~ / (text|shown|uuid) /
	if (measured[m, 2 + dim] == 1 && kind_of[m] == "VALUE" && rule_of[m] !~ / shown /) {
		set_value(m, rule_of[m] ~ / text / ? "sb_chars" : \
			  rule_of[m] ~ / uuid / ? "sb_ioctl_uuid" : "sb_ioctl_bytes")
		sub(/[|]SIGNED/, "", flags_of[m])
		dim--
	} else if (rule_of[m] !~ / shown /) {
		is_hidden[m] = 1
	}
	for (; dim; dim--) {
		size = measured[m, 2 + dim]
		if (!size)
			return hide(m)
		target_of[m] = keep_run(field("", 0, size, kind_of[m], target_of[m],
					      flags_of[m] plain(m) "|LAST", ", 0"))
		kind_of[m] = "ARRAY"
		flags_of[m] = ""
		count = measured[m, 1 + dim] / size
		if (captures[m])
			steps[m] *= count && count < ARRAY_LIMIT ? count : ARRAY_LIMIT
		depth[m]++
	}
}

# Succeeds if the compiler could measure the member.
function measure(holder, m,    word, count, i)
{
	if (shape_of[m] == "bits") {
		if (!nr_bits[m] || first_bit[m] % 8 + nr_bits[m] > 64)
			return 0
		start[m] = int(first_bit[m] / 8)
		length_of[m] = int((first_bit[m] % 8 + nr_bits[m] + 7) / 8)
	} else {
		if (!((m, 3 + dims_of[m]) in measured))
			return 0
		start[m] = measured[m, 0]
		length_of[m] = measured[m, 2]
	}
	steps[m] = 1
	rule_of[m] = words_for(holder, name_of[m])
	is_padding[m] = type_of[m] !~ /^(struct|union)$/ && tolower(name_of[m]) ~ padding &&
			rule_of[m] !~ / used /
	if (is_padding[m])
		rule_of[m] = " "
	choose_type(m, shape_of[m] == "bits" ? 8 : measured[m, 2 + dims_of[m]])
	add_dimensions(m)
	count = split(rule_of[m], word)
	for (i = 1; i <= count; i++) {
		if (word[i] in flag_of_word)
			flags_of[m] = flags_of[m] flag_of_word[word[i]]
		if (word[i] ~ /=/)
			condition_of[m] = condition_index(word[i])
		if (word[i] ~ /^needs=/)
			flags_of[m] = flags_of[m] "|GUARD"
	}
	is_arm[m] = rule_of[m] ~ / (when|if|unless)=/
	return 1
}

# A flexible array reaches past all else.
function overlap(a, b)
{
	return a != b && (start[a] < start[b] + length_of[b] || (!length_of[b] && dims_of[b])) &&
	       (start[b] < start[a] + length_of[a] || (!length_of[a] && dims_of[a]))
}

function never_together(a, b)
{
	return (is_arm[a] && is_arm[b] && condition_of[a] != condition_of[b]) ||
	       (rule_of[a] rule_of[b] ~ / in / && rule_of[a] rule_of[b] ~ / out /)
}

# In a union, padding gives way to members, and those to the arms that a rule chooses between.
function is_left_out(id, a,    i, b)
{
	if (!length_of[a])
		return !dims_of[a] || is_padding[a]
	for (i = 1; i <= nr_members[id]; i++) {
		b = member[id, i]
		if (length_of[b] && overlap(a, b) &&
		    ((is_padding[a] && !is_padding[b]) || (is_arm[b] && !is_arm[a])))
			return 1
	}
	return 0
}

# A member that shares its bytes with a secret would give that away, so it is hidden too.
function spread_secrets(kept, count,    i, j, a, b, grown)
{
	do {
		grown = 0
		for (i = 1; i <= count; i++) {
			a = kept[i]
			if (is_padding[a] || !(is_hidden[a] || holds_secret[a]))
				continue
			for (j = 1; j <= count; j++) {
				b = kept[j]
				if (is_hidden[b] || !overlap(a, b) || never_together(a, b))
					continue
				is_hidden[b] = grown = 1
			}
		}
	} while (grown)
}

# Succeeds if the struct can be shown, and then sets first_field[] and its other properties.
function build(id,    i, m, kept, count, run, flags, rest, cost, dearest_arm)
{
	if (id in is_built)
		return is_built[id]
	is_built[id] = 0
	if (!((id, 1) in measured) || measured[id, 0] > 65535)
		return 0
	for (i = 1; i <= nr_members[id]; i++)
		if (!measure(struct_name[id], member[id, i]))
			return 0
	for (i = 1; i <= nr_members[id]; i++)
		if (!is_left_out(id, member[id, i]))
			kept[++count] = member[id, i]
	spread_secrets(kept, count)
	for (i = 1; i <= count; i++) {
		m = kept[i]
		if (is_padding[m])
			captures[m] = 0
		else if (is_hidden[m] || flags_of[m] ~ /COUNTED/)
			captures[m] = 1
		flags = flags_of[m] plain(m) (is_hidden[m] ? "|HIDDEN" : "") \
			(is_padding[m] ? "|PADDING" : "")
		rest = ", " condition_of[m] + 0
		if (shape_of[m] == "bits")
			rest = rest ", " first_bit[m] % 8 ", " nr_bits[m]
		run = run field(name_of[m], start[m], length_of[m], kind_of[m], target_of[m],
				flags (i == count ? "|LAST" : ""), rest)
		if (!is_padding[m] && (is_hidden[m] || holds_secret[m]))
			holds_secret[id] = 1
		if (captures[m])
			captures[id] = 1
		cost = is_hidden[m] ? 1 : steps[m]
		steps[id] += is_arm[m] ? 1 : cost
		if (is_arm[m] && cost > dearest_arm)
			dearest_arm = cost
		if (depth[id] <= depth[m])
			depth[id] = depth[m] + 1
	}
	steps[id] += dearest_arm
	if (!count || depth[id] > MAX_DEPTH || steps[id] > MAX_STEPS)
		return 0
	first_field[id] = keep_run(run)
	return is_built[id] = 1
}

# The index in sb_ioctl_layouts[] of what a command takes, or 0.
function layout_index(abi, command,    number, id, way, layout)
{
	if (!((abi, command) in takes) || !((abi, command, 0) in words))
		return 0
	id = takes[abi, command]
	way = direction[abi, command]
	number = words[abi, command, 0]
	if (way == "declared") {
		# A size that is not the struct's means that the macro does more with it.
		if (int(number / 65536) % 16384 != measured[id, 0])
			return 0
		way = int(number / 1073741824)
		way = way == 1 ? "in" : way == 2 ? "out" : way == 3 ? "inout" : ""
	}
	if (way == "" || !build(id))
		return 0
	layout = sprintf("\t{ %d, %d, %d, SB_IOCTL_%s }, /* %s */", first_field[id],
			 measured[id, 0], captures[id] ? steps[id] : 0, toupper(way),
			 struct_name[id])
	if (!(layout in index_of_layout))
		layouts[index_of_layout[layout] = ++nr_layouts] = layout
	return index_of_layout[layout]
}

function print_layouts(    i)
{
	# As one string, this would be too long for sparse.
	print "const char sb_ioctl_member_names[] = {"
	for (i = 1; i <= nr_names; i++) {
		gsub(/./, "'&', ", pool[i])
		print "\t" pool[i] "0,"
	}
	print "};\n\nconst struct sb_ioctl_field sb_ioctl_fields[] = {"
	for (i = 1; i <= nr_runs; i++) {
		gsub(/[A-Z]+[|,]/, "SB_FIELD_&", runs[i])
		printf "%s", runs[i]
	}
	print "};\n\nconst struct sb_ioctl_layout sb_ioctl_layouts[] = {\n\t{},"
	for (i = 1; i <= nr_layouts; i++)
		print layouts[i]
	print "};\n"
}
