// SPDX-License-Identifier: GPL-2.0
/* The words for what a report has not seen, wherever they are shown. */
#include "formats/format.h"
#include "names/names.h"

/* From the module's stats, with the calls that the command's own symbols could not judge. */
struct losses losses_in(const char *stats)
{
	return (struct losses){
		.lost = number_in(stats, "lost:"),
		.unjudged = number_in(stats, "unjudged:") + symbols_unjudged(),
		.untracked = number_in(stats, "untracked:"),
	};
}

/* Calls @tell for each kind of loss that there was. Its @what goes on from the number. */
void tell_losses(const struct losses *losses, void (*tell)(__u64 count, const char *what))
{
	if (losses->lost)
		tell(losses->lost, "calls were lost before they could be read");
	if (losses->unjudged)
		tell(losses->unjudged,
		     "calls may be missing: not all their callers were known to symbols");
	if (losses->untracked)
		tell(losses->untracked,
		     "calls lack their time, or are missing: their entry could not be kept");
	if (losses->is_cut)
		tell(1, "recording was cut short, and what followed is missing");
}

void warn_of(__u64 count, const char *what)
{
	warn("%llu %s", count, what);
}

/* On standard error. Whoever finds a cut tells of it there, with its line. */
void warn_of_losses(const struct losses *losses)
{
	struct losses counted = *losses;

	counted.is_cut = false;
	tell_losses(&counted, warn_of);
}

/* Under a table. */
void put_losses(const struct losses *losses)
{
	tell_losses(losses, put_lack);
}
