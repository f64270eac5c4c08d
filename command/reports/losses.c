// SPDX-License-Identifier: GPL-2.0
/* The messages about events that a report has missed, shared by all places that show them. */
#include "formats/format.h"
#include "report.h"

/* Calls @tell for each kind of loss that there was. */
void tell_losses(const struct losses *losses, tell_t *tell, void *context)
{
	if (losses->lost)
		tell(context, losses->lost, "calls were lost before they could be read");
	if (losses->unjudged)
		tell(context, losses->unjudged,
		     "calls may be missing: not all their callers were known to symbols");
	if (losses->untracked)
		tell(context, losses->untracked,
		     "calls lack their time, or are missing: their entry could not be kept");
	if (losses->damaged)
		tell(context, losses->damaged, "damaged parts of the recording are left out");
	if (losses->is_cut)
		tell(context, 1, "recording was cut short, and what followed is missing");
}

void tell_as_warning(void *unused, __u64 count, const char *what)
{
	warn("%llu %s", count, what);
}

void tell_under_table(void *unused, __u64 count, const char *what)
{
	put_lack(count, what);
}

/* A cut or damage is left out here, since its reader has warned of it, with its position. */
void warn_of_losses(const struct losses *losses)
{
	struct losses counted = *losses;

	counted.is_cut = false;
	counted.damaged = 0;
	tell_losses(&counted, tell_as_warning, NULL);
}

void put_losses(const struct losses *losses)
{
	tell_losses(losses, tell_under_table, NULL);
}

/* Ends the run of a report that has seen no sleep and no sample, and so has nothing to tell. */
void refuse_for_lack_of_sleeps(bool is_live)
{
	if (is_live)
		die("no thread has passed the filters");
	die("the input has no sleeps of such threads; %s",
	    "they are in recordings that this release makes with no filter on calls");
}
