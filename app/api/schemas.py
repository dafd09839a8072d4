"""Makes the OpenAPI document's schemas from the structs that answers are encoded from."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from marshmallow import INCLUDE, Schema, fields, validate
from msgspec import Raw, Struct, UnsetType
from msgspec.structs import fields as fields_of

BINARY = {"type": "string", "format": "binary"}

_PLAIN: dict[type, type[fields.Field[Any]]] = {
    str: fields.String,
    int: fields.Integer,
    float: fields.Float,
    bool: fields.Boolean,
}


class ResponseSchema(Schema):
    """The base of every response's schema. Later releases may add fields to any answer, and the document says so."""

    class Meta:
        unknown = INCLUDE


@cache
def schema_of(struct: type[Struct]) -> type[Schema]:
    """Return the schema of an answer. `TweetJson` is `Tweet` in the document."""
    hints = get_type_hints(struct, include_extras=True)
    columns = {one.encode_name: _field(hints[one.name], required=True) for one in fields_of(struct)}
    return ResponseSchema.from_dict(dict(columns), name=f"{struct.__name__.removesuffix('Json')}Schema")


def _field(hint: Any, **options: Any) -> fields.Field[Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        inner, *docs = arguments
        said = {name: value for doc in docs for name, value in doc._asdict().items() if value is not None}
        return _field(inner, **options | {"metadata": said | options.get("metadata", {})})
    if origin in (Union, UnionType):
        [inner] = (one for one in arguments if one not in (NoneType, UnsetType, Raw))
        required = options.get("required", False) and UnsetType not in arguments
        return _field(inner, **options | {"required": required, "allow_none": NoneType in arguments})
    if origin is Literal:
        return fields.String(validate=validate.OneOf(arguments), **options)
    if origin in (list, Sequence):
        return fields.List(_field(arguments[0]), **options)
    if origin in (dict, Mapping):
        return fields.Dict(values=None if arguments[1] is Any else _field(arguments[1]), **options)
    if issubclass(hint, Struct):
        # Made only when it is needed, since a tweet holds tweets.
        return fields.Nested(partial(schema_of, hint), **options)
    return _PLAIN[hint](**options)
