"""What the Fade did to one recorded search. Moving a weak result helps and harms nobody, so it does not count."""

from uuid import UUID

from ranking.models import SearchRecord


def put_first(record: SearchRecord) -> UUID | None:
    """Returns the first result's memory, if another would have been first without the Fade."""
    if not record.without_fade.get("first_changed") or all(result["weak"] for result in record.results):
        return None
    return UUID(record.results[0]["memory_id"])


def brought_onto_page(record: SearchRecord) -> UUID | None:
    """Returns the memory of the best result that would have missed the page without the Fade."""
    brought = {(place["memory_id"], place["turn"]) for place in record.without_fade.get("brought", [])}
    relevant = (result for result in record.results if not result["weak"])
    return next((UUID(each["memory_id"]) for each in relevant if (each["memory_id"], each["turn"]) in brought), None)
