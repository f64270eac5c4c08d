# SPDX-License-Identifier: GPL-2.0
#
# Reads the paths of headers, finds what may be ioctl commands, and the constants that the
# file in the variable sets asks for. It writes in tmp:
#   commands  HEADER NAME SIZED SPAN for each
#   constants SET NAME for each
#   source    C that evaluates them, each line after its header's name
#   headers   the headers that have any
#   includes  all that any header includes

BEGIN {
	# OSS renames the usual macros, and some DRM drivers paste their names together.
	split("_IOC _SIO _SIOR _SIOW _SIOWR ARMADA_IOCTL DRM_IOCTL_PANTHOR PVR_IOCTL", seeds)
	for (i in seeds)
		makers[seeds[i]]

	# Commands older than _IO() are plain numbers, known by header and high byte.
	plain["asm/ioctls.h"] = "54"
	plain["asm/sockios.h"] = "89"
	plain["linux/cdrom.h"] = "53"
	plain["linux/fb.h"] = "46"
	plain["linux/hdreg.h"] = "03"
	plain["linux/i2c-dev.h"] = "07"
	plain["linux/kd.h"] = "4B"
	plain["linux/loop.h"] = "4C"
	plain["linux/lp.h"] = "06"
	plain["linux/sockios.h"] = "89"
	plain["linux/vt.h"] = "56"
	plain["linux/wireless.h"] = "8B"
	plain["scsi/sg.h"] = "22"

	# The ends of ranges, binder's protocol, and the private names of a header.
	not_commands = "^(SIOCIW(FIRST|LAST)|B[CR]_|_)"

	# Macros whose parameter is added to the number, and how many numbers they span.
	spans["EVIOCGBIT"] = 32
	spans["EVIOCGABS"] = spans["EVIOCSABS"] = 64

	while ((getline <sets) > 0) {
		if (!NF || /^#/)
			continue
		rule = $3 SUBSEP (++nr_rules[$3])
		set_of[rule] = $1
		wanted[rule] = "^(" $4 ")$"
		unwanted[rule] = "_(MAX|CNT|MASK|SHIFT)$" (NF > 4 ? "|^(" $5 ")$" : "")
	}
	printf "" >(tmp "/constants")
}

function note(header, name, parameters, body, is_macro)
{
	count++
	headers[count] = header
	names[count] = name
	parameters_of[count] = parameters
	bodies[count] = body
	macros[count] = is_macro
}

# A macro with no parameters, or what looks like a line of an enum.
function scan_constant(header, line,    is_macro)
{
	is_macro = sub(/^[ \t]*#[ \t]*define[ \t]+/, "", line)
	if (is_macro ? line ~ /^[A-Za-z0-9_]+[ \t]+[^ \t]/ : \
	    line ~ /^[ \t]*[A-Z_][A-Za-z0-9_]*[ \t]*(=|,|$|\/[*])/) {
		match(line, /[A-Za-z0-9_]+/)
		note(header, substr(line, RSTART, RLENGTH), "", "", is_macro)
	}
}

function scan(header, line,    name, parameters)
{
	if (sub(/^[ \t]*#[ \t]*define[ \t]+/, "", line)) {
		match(line, /^[A-Za-z0-9_]*/)
		name = substr(line, 1, RLENGTH)
		line = substr(line, RLENGTH + 1)
		if (match(line, /^[(][^)]*[)]/)) {
			parameters = substr(line, 1, RLENGTH)
			line = substr(line, RLENGTH + 1)
		}
		sub(/\/[*\/].*/, "", line)
		if (line ~ /[A-Z][ \t]*[(]/ || header in plain)
			note(header, name, parameters, line, 1)
	} else if (sub(/^[ \t]*#[ \t]*include[ \t]*[<"]/, "", line)) {
		sub(/[>"].*/, "", line)
		if (line ~ /^[A-Za-z0-9_][-A-Za-z0-9_\/]*[.]h$/)
			includes[line]
	} else if (line ~ /^[ \t]*[A-Z0-9_]+[ \t]*=.*IO/) {
		match(line, /[A-Z0-9_]+/)
		note(header, substr(line, RSTART, RLENGTH), "", line, 0)
	}
}

function calls_maker(body,    callee)
{
	while (match(body, /[A-Za-z0-9_]+[ \t]*[(]/)) {
		callee = substr(body, RSTART, RLENGTH)
		body = substr(body, RSTART + RLENGTH)
		sub(/[ \t]*[(]/, "", callee)
		if (callee in makers)
			return 1
	}
	return 0
}

function is_plain(header, body)
{
	return header in plain && toupper(body) ~ "^[ \t]*0X" plain[header] "[0-9A-F][0-9A-F][ \t]*$"
}

function emit(header, line)
{
	print header, line >(tmp "/source")
}

function emit_value(header, symbol, value, macro)
{
	if (!(header in begun)) {
		begun[header]
		includes[header]
		print header >(tmp "/headers")
		emit(header, "_Static_assert(1, \"header " header " \");")
		emit(header, "#include <" header ">")
	}
	if (macro != "")
		emit(header, "#ifdef " macro)
	emit(header, "unsigned " symbol "[] = { " value ", (0ULL + " value ") >> 32, 1 };")
	if (macro != "")
		emit(header, "#endif")
}

function emit_constant(header, name, is_macro,    i)
{
	for (i = 1; i <= nr_rules[header]; i++) {
		if (name !~ wanted[header, i] || name ~ unwanted[header, i])
			continue
		emit_value(header, "sb_constant_" ++nr_constants, "(" name ")",
			   is_macro ? name : "")
		print set_of[header, i], name >(tmp "/constants")
	}
}

function emit_command(header, name, parameters, is_macro,    sized, value)
{
	sized = parameters ~ /[(, ](len|size)[)]/
	if (parameters != "" && !(name in spans) && !(sized && parameters !~ /,/))
		return
	gsub(/[a-z]+/, "0", parameters)
	value = name parameters
	emit_value(header, "sb_" ++emitted, value, is_macro ? name : "")
	print header, name, sized, (name in spans ? spans[name] : 1) >(tmp "/commands")
}

{
	header = $0
	sub(/.*\/uapi\/+/, "", header)
	# The architecture decides how much of a generic header applies.
	sub(/^asm-generic/, "asm", header)
	while ((getline line <$0) > 0) {
		while ((sub(/\\$/, "", line) || line ~ /=$/) && (getline more <$0) > 0)
			line = line more
		scan(header, line)
		if (header in nr_rules)
			scan_constant(header, line)
	}
	close($0)
}

END {
	# _IOR(), DRM_IOR() and the like: all that is built on _IOC().
	do {
		grown = 0
		for (i = 1; i <= count; i++) {
			if (parameters_of[i] == "" || names[i] in makers)
				continue
			if (calls_maker(bodies[i])) {
				makers[names[i]]
				grown = 1
			}
		}
	} while (grown)

	for (i = 1; i <= count; i++) {
		if (bodies[i] == "")
			emit_constant(headers[i], names[i], macros[i])
		else if (names[i] ~ not_commands)
			continue
		else if (calls_maker(bodies[i]) || is_plain(headers[i], bodies[i]))
			emit_command(headers[i], names[i], parameters_of[i], macros[i])
	}
	for (header in includes)
		print header >(tmp "/includes")
}
