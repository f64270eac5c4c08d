# SPDX-License-Identifier: GPL-2.0
#
# Usage: awk -f layers.awk TREE/LAYERS FILE...
# Prints each include that points up the layers, and each folder that is unlisted or too full.

function folder_of(path)
{
	return sub(/\/[^\/]*$/, "", path) ? path : "."
}

function exists(path,    line, found)
{
	found = (getline line <path) >= 0
	close(path)
	return found
}

NR == FNR {
	tree = folder_of(FILENAME) "/"
	if (NF && !/^#/)
		level[$1] = NR
	next
}

FNR == 1 {
	here = folder_of(substr(FILENAME, length(tree) + 1))
	if (!(here in level))
		print FILENAME ": its folder is not in " tree "LAYERS"
	if (++files[here] == 41)
		print tree here ": more than 40 files"
}

# A name without a folder that is not beside the file is found at the top of the tree.
/^#include "/ {
	split($0, quoted, "\"")
	if (quoted[2] !~ /\// && !exists(tree quoted[2]) || exists(tree here "/" quoted[2]))
		next
	there = folder_of(quoted[2])
	if (!(there in level) || here in level && level[there] > level[here])
		print FILENAME ":" FNR ": " quoted[2] " is not below " here
}
