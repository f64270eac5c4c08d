// SPDX-License-Identifier: GPL-2.0
/* How many recordings catch has saved since the machine started, which metrics reports. */
#include <sys/file.h>

#include "config/triggers.h"
#include "system.h"

#define DIRECTORY	"/run/sysbeauty"
#define PATH		DIRECTORY "/catches"

/* Fills in @counts, which has an element for each enum trigger. */
void read_catches(__u64 *counts)
{
	g_autofree char *text = read_file(PATH);

	for (enum trigger trigger = 0; trigger < NR_TRIGGERS; trigger++) {
		g_autofree char *key = g_strconcat(trigger_names[trigger], ":", NULL);

		counts[trigger] = text ? number_in(text, key) : 0;
	}
}

static bool write_catches(const __u64 *counts)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (enum trigger trigger = 0; trigger < NR_TRIGGERS; trigger++)
		g_string_append_printf(text, "%s: %llu\n", trigger_names[trigger], counts[trigger]);
	return g_file_set_contents(PATH, text->str, (gssize)text->len, NULL);
}

/* The lock on the directory is against other runs of catch. */
void count_catch(unsigned int trigger)
{
	int directory = g_mkdir_with_parents(DIRECTORY, 0700) ? -1 :
			open(DIRECTORY, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool is_locked = directory >= 0 && !TEMP_FAILURE_RETRY(flock(directory, LOCK_EX));
	__u64 counts[NR_TRIGGERS];

	read_catches(counts);
	counts[trigger]++;
	if (!is_locked || !write_catches(counts))
		warn("metrics will lack this catch, since %s cannot be written", PATH);
	if (directory >= 0)
		close(directory);
}
