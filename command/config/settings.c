// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "settings.h"
#include "words.h"

struct unit {
	const char *names;
	double size;
};

static const struct unit durations[] = {
	{ "ns", 0.001 }, { "us µs", 1 }, { "ms", 1e3 }, { "s sec", 1e6 }, { "m min", 60e6 },
	{ "h", 3600e6 }, {}
};

static const struct unit sizes[] = {
	{ "B b", 1 }, { "K k KB kB kb KiB", 1 << 10 }, { "M m MB mb MiB", 1 << 20 },
	{ "G g GB gb GiB", 1 << 30 }, {}
};

/*
 * The parameters that accept a unit. A short name has no unit suffix, so its value must give a unit
 * unless it is 0.
 */
static const struct quantity {
	const char *name, *short_name;
	const struct unit *units;
	double base;
	const char *example;
} quantities[] = {
	{ "min_duration_us", "min_duration", durations, 1, "500us, 10ms or 2s" },
	{ "min_gap_us", "min_gap", durations, 1, "500us, 10ms or 2s" },
	{ "buffer_size_kb", "buffer_size", sizes, 1 << 10, "512K or 64M" },
	{ "keep_us", "keep", durations, 1, "500us, 10ms or 2s" },
	{ "history_size_kb", "history_size", sizes, 1 << 10, "512K or 64M" },
	{ "overdue_us", "overdue", durations, 1, "500us, 10ms or 2s" },
	{ "overdue_request_us", NULL, durations, 1, "500us, 10ms or 2s" },
	{ "string_size", NULL, sizes, 1, "200 or 4K" },
	{ "addr_range", NULL, sizes, 1, "200 or 4K" },
};

static GArray *all_settings(void)
{
	static GArray *all;

	all = all ?: g_array_new(false, false, sizeof(struct setting));
	return all;
}

const GArray *settings(void)
{
	return all_settings();
}

static struct setting *find(const char *name)
{
	struct setting *each;

	for_each_element(each, settings())
		if (is(each->name, name))
			return each;
	return NULL;
}

/* Returns NULL if the parameter has not been set. */
const char *setting(const char *name)
{
	return find(name) ? find(name)->value : NULL;
}

bool bool_setting(const char *name, bool otherwise)
{
	const char *value = setting(name);

	if (!value)
		return otherwise;
	if (!is_among(value, "Y y 1 yes on true N n 0 no off false"))
		die("bad value for %s: \"%s\": neither Y nor N", name, value);
	return is_among(value, "Y y 1 yes on true");
}

__u64 number_setting(const char *name, __u64 otherwise, __u64 most)
{
	const char *value = setting(name);
	__u64 number;
	char *end;

	if (!value)
		return otherwise;
	number = strtoull(value, &end, 10);
	if (!isdigit(*value) || *end || number > most)
		die("bad value for %s: \"%s\": not a number from 0 to %llu", name, value, most);
	return number;
}

/* Sets the parameter @name to a copy of @value, or removes the setting if @value is NULL. */
void set(const char *name, const char *value)
{
	struct setting *known = find(name);
	char *copy = g_strdup(value);

	if (!known) {
		if (copy)
			g_array_append_vals(all_settings(),
					    &(struct setting){ g_strdup(name), copy }, 1);
		return;
	}
	g_free(known->value);
	known->value = copy;
	if (!copy) {
		g_free(known->name);
		g_array_remove_index(all_settings(), known - (struct setting *)settings()->data);
	}
}

void set_unless_given(const char *name, const char *value)
{
	if (!setting(name))
		set(name, value);
}

/* Adds @entries to the list @name. They are prepended, because the list may end with a comma. */
void add_to_list(const char *name, const char *entries)
{
	const char *old = setting(name) ?: "";
	char *list = g_strconcat(entries, *old ? "," : "", old, NULL);

	set(name, list);
	free(list);
}

/* Returns @value, which has to have a unit, as a whole number of the quantity's base. */
static __u64 amount_in(const struct quantity *quantity, const char *name, const char *value,
		       double most)
{
	const struct unit *unit = quantity->units;
	char *end;
	double amount = strtod(value, &end);

	end += strspn(end, " ");
	while (unit->names && !(*end && is_among(end, unit->names)))
		unit++;
	amount *= unit->size / quantity->base;
	if (!unit->names || !(isdigit(*value) || *value == '.') || amount > most)
		die("bad value for %s: \"%s\": give it as in %s", name, value, quantity->example);
	/* Round up, but not for the rounding error of a decimal fraction. */
	return (__u64)(amount + 0.999999);
}

/* For the value of the option @name, these two return nanoseconds and bytes. */
__u64 duration_in(const char *name, const char *value)
{
	const struct quantity in_us = { .units = durations, 1, "500ms, 30s or 2m" };

	return amount_in(&in_us, name, value, UINT_MAX) * NSEC_PER_USEC;
}

__u64 size_in(const char *name, const char *value)
{
	const struct quantity in_bytes = { .units = sizes, 1, "500M or 2G" };
	guint64 bytes;

	if (g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT64, &bytes, NULL))
		return bytes;
	return amount_in(&in_bytes, name, value, 1e18);
}

static void set_quantity(const struct quantity *quantity, const char *name, const char *value)
{
	bool needs_unit = is(quantity->short_name, name);
	char *end, text[32];

	(void)strtod(value, &end);
	if (!end[strspn(end, " ")] && (!needs_unit || is(value, "0"))) {
		set(quantity->name, value);
		return;
	}
	snprintf(text, sizeof(text), "%llu", amount_in(quantity, name, value, UINT_MAX));
	set(quantity->name, text);
}

/*
 * Applies a NAME=VALUE argument from the command line, converting any unit. Exits if the name is
 * unknown. Most validation of the value is left to the module.
 */
void set_as_typed(const char *assignment)
{
	char *name = g_strdup(assignment), *value = strchr(name, '='), *end;

	*value++ = '\0';
	end = value + strcspn(value, "\r\n");
	if (end[strspn(end, "\r\n")])
		die("a parameter holds a line break");
	*end = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(quantities); i++) {
		if (is(quantities[i].name, name) || is(quantities[i].short_name, name)) {
			set_quantity(&quantities[i], name, value);
			free(name);
			return;
		}
	}
	if (!is_among(name, parameter_names()))
		die("unknown parameter '%s'%s", name,
		    *suggestion_for(name, parameter_names()) ?
		    suggestion_for(name, parameter_names()) : "; see sysbeauty --help");
	set(name, value);
	free(name);
}

bool has_setting_among(const char *names)
{
	const struct setting *each;

	for_each_element(each, settings())
		if (is_among(each->name, names))
			return true;
	return false;
}

bool is_filter(const char *name)
{
	return is_among(name, CALL_FILTERS " " THREAD_FILTERS " min_duration_us from_exec");
}
