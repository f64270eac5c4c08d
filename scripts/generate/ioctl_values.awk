# SPDX-License-Identifier: GPL-2.0
#
# Reads the notes and the assembly of each ABI, which are the first two files.
# Each unit numbers its probes from 1, so here a probe's id is UNIT.NUMBER.
#   words[ABI, COMMAND, I]            for line COMMAND of the list of commands
#   measured[PROBE, I]
#   constants[LINE, I]                for that line of the list of constants
#   first_bit[PROBE], nr_bits[PROBE]  of a bit-field

BEGIN {
	split("byte 1 value 2 short 2 hword 2 long 4 word 4 quad 8 xword 8", pairs)
	for (i = 1; i in pairs; i += 2)
		widths["." pairs[i]] = pairs[i + 1]
}

function decimal(number)
{
	return sprintf("%.0f", number < 0 ? number + 4294967296 : number)
}

function take_note(    id)
{
	id = unit "." $2
	if ($1 == "@unit") {
		unit++
	} else if ($1 == "@declares") {
		declares[abi, $2]
	} else if ($1 == "@takes") {
		takes[abi, $2] = unit "." $3
		direction[abi, $2] = $4
	} else if ($1 == "@struct") {
		struct_name[id] = $3
	} else if ($1 == "@constant") {
		enumerator[id, ++nr_enumerators[id]] = unit "." $3
		name_of[unit "." $3] = $4
	} else if ($1 == "@member") {
		id = member[id, ++nr_members[id]] = unit "." $3
		name_of[id] = $4
		type_of[id] = $5
		reference_of[id] = unit "." $6
		dims_of[id] = $7
		shape_of[id] = $8
	}
}

function take_bits(id, value, width,    bit, is_negative)
{
	# The complement of a negative number is positive, and has the other bits.
	if ((is_negative = value < 0))
		value = -value - 1
	for (bit = 0; bit < 8 * width; bit++) {
		if (value % 2 != is_negative && !nr_bits[id]++)
			first_bit[id] = 8 * position + bit
		value = int(value / 2)
	}
	position += width
}

FILENAME == ARGV[1] || FILENAME == ARGV[2] {
	abi = FILENAME == ARGV[2]
	if (/^@/) {
		take_note()
	} else if ($1 ~ /^[A-Za-z_][A-Za-z0-9_]*:/) {
		symbol = serial = $1
		sub(/_?[0-9]*:.*/, "", symbol)
		gsub(/[^0-9]/, "", serial)
		position = 0
	} else if (symbol == "sb_bits") {
		if ($1 in widths)
			take_bits(unit "." serial, $2 + 0, widths[$1])
		else if ($1 ~ /^[.](zero|space)$/)
			position += $2
	} else if ($1 ~ /^[.](long|word)$/) {
		if (symbol == "sb")
			words[abi, serial, position++] = decimal($2)
		else if (symbol == "sb_probe")
			measured[unit "." serial, position++] = decimal($2) + 0
		else if (symbol == "sb_constant" && !abi)
			constants[serial, position++] = decimal($2) + 0
	}
	next
}
