"""Reading the postings of a query's words, with all the forms of each word merged into one list."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from memories.index.forms import DOUBTFUL_SHARE, STEM_SHARE, Form
from memories.index.languages import ENGLISH, language_of
from memories.index.matching import Sought, query_forms
from memories.index.postings import POSTING
from memories.index.snapshot import Snapshot, holders_of

# `share` is that of the best form that the entry holds.
FORM_POSTING = np.dtype([*POSTING.descr, ("share", "<f4")])
# With fewer foreign entries than this share, a query that could be English is read as English.
FOREIGN_SHARE = 0.001

Read = Callable[[Iterable[str]], list[Snapshot]]


def read_in_all_forms(read: Read, query: str, terms: Collection[str], wanted: list[str]) -> list[Snapshot]:
    """Reads the `wanted` terms. The postings of those that are the query's `terms` cover all of each word's forms."""
    sought = query_forms(query, terms)
    snapshots = read(_with_forms(wanted, sought))
    if any(snapshot.foreign_count > FOREIGN_SHARE * snapshot.entry_count for snapshot in snapshots):
        is_english = language_of(query) == ENGLISH
        doubtful = [term for term in terms if not (is_english and holders_of(term, snapshots))]
        if (more := query_forms(query, terms, doubtful)) != sought:
            sought, snapshots = more, read(_with_forms(wanted, more))
    return _merged(snapshots, sought) if sought else snapshots


def met_in_other_forms(term: str, snapshots: Iterable[Snapshot]) -> bool:
    return any(term in snapshot.postings and snapshot.postings[term].dtype == FORM_POSTING for snapshot in snapshots)


def _with_forms(wanted: list[str], sought: Mapping[str, Sought]) -> Iterable[str]:
    return dict.fromkeys([*wanted, *(term for each in sought.values() for term in each.terms)]) if sought else wanted


def _merged(snapshots: Sequence[Snapshot], sought: Mapping[str, Sought]) -> list[Snapshot]:
    merged = [dict(snapshot.postings) for snapshot in snapshots]
    for term, each in sought.items():
        forms = [*each.forms, *([Form(1.0, ((each.exact,),))] if each.exact else [])]
        held = [form for form in forms if all(any(holders_of(t, snapshots) for t in part) for part in form.parts)]
        # Where nobody wrote the accents, the word without them is the best match.
        exact = each.exact if any(form.share >= STEM_SHARE for form in held) else None
        for snapshot, postings in zip(snapshots, merged, strict=True) if held else ():
            postings[term] = _of_any_form(snapshot, term, held, exact)
    return [replace(snapshot, postings=postings) for snapshot, postings in zip(snapshots, merged, strict=True)]


def _of_any_form(snapshot: Snapshot, term: str, forms: Sequence[Form], exact: str | None) -> NDArray[np.void]:
    size = len(snapshot.numbers)
    shares, counts, lengths = np.zeros(size, np.float32), np.zeros(size, np.uint16), np.zeros(size, np.uint16)
    for form in sorted([*forms, Form(1.0, ((term,),))]):
        first, *others = form.parts
        postings = np.concatenate([snapshot.postings[each] for each in first])
        for part in others:
            postings = postings[snapshot.holding(part)[snapshot.places(postings)]] if len(postings) else postings
        places = snapshot.places(postings)
        shares[places], lengths[places] = form.share, postings["length"]
        counts[places] = np.maximum(counts[places], postings["count"])
    if exact:
        shares[snapshot.holding([term]) & ~snapshot.holding([exact])] = DOUBTFUL_SHARE
    places = np.flatnonzero(shares)
    merged = np.empty(len(places), FORM_POSTING)
    merged["number"], merged["share"] = places + snapshot.numbers.start, shares[places]
    merged["count"], merged["length"] = counts[places], lengths[places]
    return merged
