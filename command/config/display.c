// SPDX-License-Identifier: GPL-2.0
#include "display.h"
#include "settings.h"
#include "words.h"

struct display display = { .shows_zeros = true };

void display_as_instance(const char *parameters_file)
{
	display.is_json = after(value_in(parameters_file, "format="), "json");
	display.is_brief = after(value_in(parameters_file, "style="), "brief");
	display.start = now_ns();
	display.is_wall_time = after(value_in(parameters_file, "time="), "wall");
	display.shows_zeros = after(value_in(parameters_file, "show_zeros="), "Y");
	display.drops_prefixes = after(value_in(parameters_file, "show_prefix="), "N");
	display.depth = (unsigned int)MAX(number_in(parameters_file, "stack="),
					  number_in(parameters_file, "sleep_stack="));
	display.looks_up_names = true;
}

static bool is_set_to(const char *name, const char *choice)
{
	const char *value = setting(name), *choices = values_of(name);

	if (value && !is_among(value, choices))
		die("bad value for %s: \"%s\": choose from %s%s", name, value, choices,
		    suggestion_for(value, choices));
	return is(value, choice);
}

void display_as_set(void)
{
	display.is_json = is_set_to("format", "json");
	display.is_brief = is_set_to("style", "brief");
	display.is_wall_time = is_set_to("time", "wall");
	display.shows_zeros = bool_setting("show_zeros", true);
	display.drops_prefixes = !bool_setting("show_prefix", true);
	display.depth = (unsigned int)number_setting("stack", MOST_FRAMES, MOST_FRAMES);
}
