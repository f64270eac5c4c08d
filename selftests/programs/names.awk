# SPDX-License-Identifier: GPL-2.0
#
# Prints assembly for a symbol table of as many KiB as the variable kib says.
BEGIN {
	print ".section .note.GNU-stack, \"\", %progbits\n.data"
	for (i = 0; i < kib; i++)
		printf "s%01022d: .byte 0\n", i
}
