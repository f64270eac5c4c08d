# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -f layers.awk module/LAYERS FILE...
# Prints each include that points up the layers, and each folder that is unlisted or too full.

function folder_of(path)
{
	return sub(/\/[^\/]*$/, "", path) ? path : "."
}

NR == FNR {
	if (NF && !/^#/)
		level[$1] = NR
	next
}

FNR == 1 {
	here = folder_of(substr(FILENAME, length("module/") + 1))
	if (!(here in level))
		print FILENAME ": its folder is not in module/LAYERS"
	if (++files[here] == 41)
		print "module/" here ": more than 40 files"
}

/^#include ".*\// {
	split($0, quoted, "\"")
	there = folder_of(quoted[2])
	if (!(there in level) || here in level && level[there] > level[here])
		print FILENAME ":" FNR ": " quoted[2] " is not below " here
}
