"""What the distributed search and the distributed Verlet list share."""

from dataclasses import replace
from typing import Any, Literal, TypeAlias

from .._arguments import choice, instance
from .._geometry import Geometry
from .._lists import PairFilter, filter_fields
from ._points import RankPoints

HalfRule: TypeAlias = Literal["balanced", "lower_id"]


def geometry_of(points: RankPoints) -> Geometry:
    """Says how to allocate a list with a row for each owned point."""
    geometry = Geometry(points["positions"])
    if "radii" in points:
        geometry.points["radii"] = points["radii"]
    return geometry


def add_list_arguments(
    given: dict[str, Any], points: RankPoints, half_rule: HalfRule, conditions: PairFilter | None
) -> None:
    """Exclusions may be given by the name of a field, since the arrays of the points move as they grow."""
    given["rank_points"]["half_by_lower_id"] = choice("half_rule", half_rule, ("balanced", "lower_id"))
    if conditions is None:
        return
    if isinstance(name := instance("filter", conditions, PairFilter).exclusions, str):
        conditions = replace(conditions, exclusions=points._whole(name))
    given["filter"] = filter_fields(geometry_of(points), conditions)
