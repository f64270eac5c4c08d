# SPDX-License-Identifier: GPL-2.0
#
# Reads the declarations of preprocessed C, far enough to know which members a struct has.
# Their offsets, widths and signs are left to the compiler.
#
# A type is "int", "be" (big-endian), "pointer", "opaque", or a tag such as "struct winsize".
#   nr_members[TAG]    of a struct, a union or an enum that has a body
#   member_*[TAG, I]   name, type, dims (array dimensions), shape, and words (before the name)
# A shape is "plain", "flexible" or "bits". An anonymous struct or union has the name "".

function tokenize(line)
{
	gsub(/'[^']+'/, "0", line)
	gsub(/[][{}();,*:=]/, " & ", line)
	nr_tokens = split(line, token)
	at = 1
}

function skip_group(    depth)
{
	do {
		if (token[at] ~ /^[[({]$/)
			depth++
		else if (token[at] ~ /^[])}]$/)
			depth--
	} while (++at <= nr_tokens && depth > 0)
}

function skip_qualifier()
{
	if (token[at] !~ /^(__attribute(__)?|_Alignas|__extension__|const|volatile|typedef)$/)
		return 0
	if (token[at++] ~ /^(__attr|_Align)/)
		skip_group()
	return 1
}

function add_member(tag, name, type, dims, shape, words,    i)
{
	i = ++nr_members[tag]
	member_name[tag, i] = name
	member_type[tag, i] = type
	member_dims[tag, i] = dims
	member_shape[tag, i] = shape
	member_words[tag, i] = words
}

function parse_enumerators(tag)
{
	for (at++; at <= nr_tokens && token[at] != "}"; at += token[at] == ",") {
		add_member(tag, token[at])
		while (at <= nr_tokens && token[at] !~ /^[,}]$/)
			skip_group()
	}
}

function parse_tagged(    tag)
{
	tag = token[at++]
	while (skip_qualifier())
		;
	tag = tag " " (token[at] == "{" ? ++nr_untagged : token[at++])
	if (token[at] != "{")
		return tag
	nr_members[tag] = 0
	if (tag ~ /^enum /)
		parse_enumerators(tag)
	else
		for (at++; at <= nr_tokens && token[at] != "}";)
			parse_declaration(tag)
	at++
	return tag
}

# Returns the type. If that is a typedef of an array, sets base_dims.
function parse_specifiers(    type, dims)
{
	while (at <= nr_tokens) {
		if (skip_qualifier())
			continue
		if (token[at] ~ /^(struct|union|enum)$/) {
			type = parse_tagged()
			continue
		}
		if (token[at] ~ /^(char|short|int|long|(un)?signed|__signed(__)?|_Bool)$/) {
			type = type == "" ? "int" : type
		} else if (token[at] ~ /^(float|double|void|__int128)$/) {
			type = "opaque"
		} else if (type == "" && token[at] ~ /^[A-Za-z_]/) {
			type = token[at] in typedefs ? typedefs[token[at]] : "opaque"
			dims = typedef_dims[token[at]]
		} else {
			break
		}
		at++
	}
	base_dims = dims + 0
	return type
}

# Adds one name of a declaration to @tag, or to the typedefs if that is "typedef".
function parse_declarator(tag, type, dims, words,    name, shape, is_indirect)
{
	for (shape = "plain"; at <= nr_tokens && token[at] !~ /^[,;}]$/;) {
		if (skip_qualifier())
			continue
		if (token[at] == "*" || (token[at] == "(" && token[at + 1] == "*" && name == "")) {
			type = "pointer"
			dims = 0
			if ((is_indirect = token[at] == "("))
				name = token[at + 2]
		} else if (token[at] == ":") {
			shape = "bits"
		} else if (token[at] == "[" && !is_indirect) {
			if (token[at + 1] == "]")
				shape = "flexible"
			dims++
		} else if (name == "" && shape == "plain" && token[at] ~ /^[A-Za-z_]/) {
			name = token[at]
		}
		skip_group()
	}
	if (tag == "typedef") {
		typedefs[name] = name ~ /^__be(16|32|64)$/ ? "be" : type
		typedef_dims[name] = dims
		if (type ~ / [0-9]+$/ && !(type in typedef_of))
			typedef_of[type] = name
	} else if (tag != "" && (name != "" || type ~ /^(struct|union) [0-9]+$/)) {
		add_member(tag, name, type, dims, shape, words)
	}
}

function parse_declaration(tag,    first, type, dims, words)
{
	first = at
	type = parse_specifiers()
	dims = base_dims
	if (type == "int")
		while (first < at)
			words = words " " token[first++]
	do
		parse_declarator(tag, type, dims, words)
	while (token[at] == "," && ++at)
	at += token[at] == ";"
}

function parse(line,    first)
{
	if (line !~ /typedef|(struct|union|enum)[^;(]*[{]/ || line ~ /^[ \t]*(static|extern)/)
		return
	for (tokenize(line); at <= nr_tokens; at += at == first) {
		first = at
		at += token[at] == "__extension__"
		parse_declaration(token[at] == "typedef" ? "typedef" : "")
	}
}
