# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -f ioctl_values.awk -f ioctl_sets.awk -f ioctl_layout.awk -f ioctl_table.awk \
#            NATIVE COMPAT SETS CONSTANTS MEMBERS COMMANDS
# Prints the tables, with the commands sorted by name. The assembly's sb_N is line N of COMMANDS.

BEGIN {
	integers[1] = "SB_IOCTL_SIGNED"
	integers[2] = "SB_IOCTL_UNSIGNED"

	# Second names for a command of the same header, or of one that others build on.
	aliases = "32|64$|_(A|B|ENHANCE|LOUD)$|^BTRFS_|^VIDIOC_SUBDEV_"
	common["linux/fs.h"]
	common["linux/videodev2.h"]
}

# An alias has the number 0 in an ABI where the first name has its number.
function number_of(i, abi,    number)
{
	number = numbers[i, abi]
	if (names[i] ~ aliases && ((abi, number, headers[i]) in taken || (abi, number) in taken))
		return 0
	return number
}

(0, FNR, 0) in words && !($2 in named) {
	named[$2]
	headers[++count] = $1
	names[count] = $2
	lines[count] = FNR
	flags[count] = words[0, FNR, 1] in integers ? integers[words[0, FNR, 1]] : 0
	if ($3)
		flags[count] = "SB_IOCTL_SIZED"
	spans[count] = $4
	nr_links += $4
	for (abi = 0; abi < 2; abi++) {
		number = numbers[count, abi] = words[(abi, FNR, 0) in words ? abi : 0, FNR, 0]
		if ($2 !~ aliases)
			taken[$1 in common ? abi SUBSEP number : abi SUBSEP number SUBSEP $1]
	}
}

END {
	print "#include \"decode/ioctl/layout.h\"\n"
	print "#define NAMED(name, value) { value, value, SB_TEXT(name) }"
	print "#define NR_LINKS " nr_links + 0 "\n"
	for (i = 1; i <= count; i++) {
		if (!(number_of(i, 0) + number_of(i, 1)))
			continue
		layout = layout_index(0, lines[i])
		rows[i] = sprintf("\t{ \"%s\", { %sU, %sU }, %d, %s, { %d, %d } },", names[i],
				  number_of(i, 0), number_of(i, 1), spans[i], flags[i], layout,
				  layout_index(1, lines[i]))
		nr_declaring += (0, lines[i]) in declares
		nr_described += (0, lines[i]) in declares && layout
	}
	print_sets()
	print_layouts()
	printf "/* Of %d commands that declare a struct, %d have a layout. */\n", nr_declaring,
	       nr_described
	print "static struct sb_ioctl commands[] __ro_after_init = {"
	fflush()
	for (i in rows)
		print rows[i] | "sort"
	close("sort")
	print "};"
}
