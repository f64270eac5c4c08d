# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -f ioctl_table.awk NATIVE_ASSEMBLY COMPAT_ASSEMBLY COMMANDS
# Prints the table, sorted by name. The assembly's sb_N is line N of COMMANDS.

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

FILENAME != ARGV[3] {
	abi = FILENAME == ARGV[2]
	if ($1 ~ /^sb_[0-9]+:/) {
		id = substr($1, 4) + 0
		word = 0
	} else if ($1 ~ /^[.](long|word)$/) {
		words[abi, id, word++] = sprintf("%.0f", $2 < 0 ? $2 + 4294967296 : $2)
	}
	next
}

(0, FNR, 0) in words && !($2 in named) {
	named[$2]
	headers[++count] = $1
	names[count] = $2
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
	print "#include \"decode/ioctl/table.h\"\n"
	print "#define NR_LINKS " nr_links + 0 "\n"
	print "static struct sb_ioctl commands[] __ro_after_init = {"
	fflush()
	for (i = 1; i <= count; i++)
		if (number_of(i, 0) + number_of(i, 1))
			printf "\t{ \"%s\", { %sU, %sU }, %d, %s },\n", names[i],
			       number_of(i, 0), number_of(i, 1), spans[i], flags[i] | "sort"
	close("sort")
	print "};"
}
