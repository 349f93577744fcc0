"""What a person looks for in the objects of common libraries, read without changing them.

Requests, models and queries are read from their stored fields alone, since a property of theirs may consume
a request's body or query the database. Tables and arrays are read through their own library's base class.
"""

from __future__ import annotations

import sys
import types
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from itertools import islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # Python 3.8 can't evaluate these.
    Fields = dict[str, Any]
    Parts = tuple[Any, ...]

_ROWS = 3
_COLUMNS = 12
_CELLS = 8
_SCANNED = 100_000  # Missing values are counted in up to this many cells.
_ABSENT = object()


class Text(str):
    """A word that is shown as it is, without quotes."""


# For each class, the labels to show and the paths to their values through fields and keys.
_PATHS = {
    "django.HttpRequest": "method path query=META.QUERY_STRING body=_body form=_post user",
    "django.HttpResponseBase": "status_code content=_container",
    "django.Query": "model where",
    "werkzeug.Request": "method path query=query_string body=_cached_data form",
    "werkzeug.Response": "status=_status content=response",
    "starlette.HTTPConnection": "method=scope.method path=scope.path query=scope.query_string body=_body",
    "requests.Response": "status_code url content=_content",
    "sqlalchemy.Query": "of=_raw_columns where=_where_criteria",
    "sqlalchemy.Select": "of=_raw_columns where=_where_criteria",
}


def view(value: Any) -> Fields | Parts | None:
    """For a library's object, the fields to show, or the parts to show one after another in its place."""
    for owner in type(value).__mro__:
        name = f"{owner.__module__.partition('.')[0]}.{owner.__name__}"
        if name in _READERS:
            return _READERS[name](value)
        if name in _PATHS:
            paths = {part.partition("=")[0]: part.rpartition("=")[2] for part in _PATHS[name].split()}
            found = {label: _at(value, path) for label, path in paths.items()}
            return {label: held for label, held in found.items() if held is not _ABSENT}
    return _mapped_row(value) if "_sa_class_manager" in vars(type(value)) else None


def stored_fields(value: Any) -> Iterator[tuple[str, Any]]:
    """An object's `__dict__` and slots. No property or `__getattr__` is run."""
    for owner in type(value).__mro__:
        members = vars(owner)
        for name in ("__dict__", *(members if "__slots__" in members else ())):
            slot = members.get(name)
            if type(slot) in (types.GetSetDescriptorType, types.MemberDescriptorType):
                try:
                    held = slot.__get__(value)  # type: ignore[union-attr]
                except AttributeError:
                    continue
                yield from islice(held.items(), 100) if name == "__dict__" else [(name, held)]


def _at(value: Any, path: str, default: Any = _ABSENT) -> Any:
    for name in path.split("."):
        fields = value if type(value) is dict else dict(stored_fields(value))
        defaults = (vars(owner)[name] for owner in type(value).__mro__ if name in vars(owner))
        constant = next(defaults, None)
        if name not in fields and type(constant) not in (int, str):
            return default
        value = fields.get(name, constant)
    return value


def _public(value: Any) -> Fields:
    return {name: held for name, held in stored_fields(value) if not name.startswith("_")}


def _mapped_row(row: Any) -> Fields:
    """An SQLAlchemy instance. Reading an expired attribute would load it, so it is only named."""
    expired = sorted(_at(row, "_sa_instance_state.expired_attributes", ()))
    key = _at(row, "_sa_instance_state.key", None)
    identity = {"identity": key[1]} if key and expired else {}
    return {**identity, **dict.fromkeys(expired, Text("<expired>")), **_public(row)}


def _query_set(rows: Any) -> Fields:
    where, fetched = _at(rows, "_query.where", _at(rows, "query.where")), _at(rows, "_result_cache")
    return {
        "model": Text(_at(rows, "model").__name__),
        **({"where": where} if _at(where, "children", None) else {}),
        "rows": Text("<not fetched>") if fetched is None else fetched,
    }


def _clauses(start: str, joint: str, clauses: Any) -> Parts:
    parts = [part for clause in clauses[:_COLUMNS] for part in (Text(f" {joint} "), clause)]
    return Text(f"{start}("), *parts[1:], Text(" …)" if len(clauses) > _COLUMNS else ")")


def _where(node: Any) -> Parts:
    return _clauses("NOT " if _at(node, "negated") else "", _at(node, "connector"), _at(node, "children"))


def _lookup(lookup: Any) -> Parts:
    """A Django filter's condition, as in `total gt 5`."""
    column = _at(lookup, "lhs.target.name", None) or f"<{type(_at(lookup, 'lhs')).__name__}>"
    return Text(f"{column} {_at(lookup, 'lookup_name', type(lookup).__name__)} "), _at(lookup, "rhs")


def _operator(clause: Any) -> str:
    """The name of an SQLAlchemy clause's operator."""
    return str(getattr(_at(clause, "operator"), "__name__", "?")).rstrip("_")


def _lazy_object(proxy: Any) -> Parts:
    wrapped = _at(proxy, "_wrapped")
    return (Text("<not loaded>") if type(wrapped) is object else wrapped,)


def _context_local(proxy: Any) -> Parts:
    """Flask's `request`, `session` or `g`. Another kind of proxy calls a function, which may query."""
    variable, getter = _at(proxy, "_LocalProxy__wrapped"), _at(proxy, "_get_current_object")
    if type(variable) is not ContextVar:
        return (Text("<LocalProxy>"),)
    if (context := variable.get(None)) is None:
        return (Text("<LocalProxy, outside its context>"),)
    cells = dict(zip(getter.__code__.co_freevars, getter.__closure__))
    [name] = cells["get_name"].cell_contents.__reduce__()[1]
    return (_at(context, name, _at(context, f"_{name}", Text("<LocalProxy>"))),)


def _data_frame(value: Any) -> Fields:
    table = sys.modules["pandas"].DataFrame(value)
    corner = table.iloc[:_ROWS, :_COLUMNS]
    names = corner.columns.tolist()
    missing = table.isna().sum().items() if table.size <= _SCANNED else ()
    counts = {name: int(count) for name, count in missing if count}
    return {
        "shape": table.shape,
        "columns": {name: Text(kind) for name, kind in zip(names, corner.dtypes)},
        **({"missing": counts} if counts else {}),
        "head": [dict(zip(names, row)) for row in corner.itertuples(index=False, name=None)],
    }


def _series(value: Any) -> Fields:
    column = sys.modules["pandas"].Series(value)
    start = column.iloc[:_CELLS]
    missing = int(column.isna().sum()) if len(column) <= _SCANNED else 0
    return {
        "name": column.name,
        "length": len(column),
        "dtype": Text(column.dtype),
        **({"missing": missing} if missing else {}),
        "head": start.tolist(),
        "index": start.index.tolist(),
    }


def _index(index: Any) -> Fields:
    return {"length": len(index), "dtype": Text(index.dtype), "head": index[:_COLUMNS].tolist()}


def _array(value: Any) -> Fields:
    numpy = sys.modules["numpy"]
    array = numpy.asarray(value)
    missing = int(numpy.isnan(array).sum()) if array.dtype.kind in "fc" and array.size <= _SCANNED else 0
    if (mask := _at(value, "_mask", None)) is not None:
        array = numpy.ma.array(array, mask=mask)  # A masked cell is listed as None.
    is_whole = array.size <= _CELLS
    cells = array if is_whole else array.flat[:_CELLS]
    return {
        "shape": array.shape,
        "dtype": Text(array.dtype),
        **({"nan": missing} if missing else {}),
        "values" if is_whole else "head": (cells.astype(str) if array.dtype.kind in "mM" else cells).tolist(),
    }


_READERS: dict[str, Callable[[Any], Fields | Parts]] = {
    "django.Model": _public,
    "django.QuerySet": _query_set,
    "django.WhereNode": _where,
    "django.Lookup": _lookup,
    "django.LazyObject": _lazy_object,
    "sqlalchemy.BinaryExpression": lambda it: (_at(it, "left"), Text(f" {_operator(it)} "), _at(it, "right")),
    "sqlalchemy.BooleanClauseList": lambda it: _clauses("", _operator(it), _at(it, "clauses")),
    "sqlalchemy.BindParameter": lambda parameter: (_at(parameter, "value"),),
    "sqlalchemy.TableClause": lambda table: (Text(_at(table, "name")),),
    "sqlalchemy.ColumnClause": lambda column: (Text(_at(column, "name")),),
    "werkzeug.LocalProxy": _context_local,
    "pandas.DataFrame": _data_frame,
    "pandas.Series": _series,
    "pandas.Index": _index,
    "numpy.ndarray": _array,
}
