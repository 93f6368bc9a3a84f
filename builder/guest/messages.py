"""Turns the dataclasses that the host and a container exchange into JSON, and back.

The host sends one job, as a file. A short program prints one message as its answer, and a long one
prints an event on each line. Both ends run the same release of this code, so nothing has a version.

A field may hold a JSON scalar, a dataclass, a list, tuple or mapping of fields, or one of those
`| None`. The keys of a mapping must be strings.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

Message = TypeVar("Message")


def encode(message: object) -> str:
    return json.dumps(message, default=_fields_of)


def decode(message_type: type[Message], text: str | bytes) -> Message:
    message: Message = _rebuild(message_type, json.loads(text))
    return message


def read_job(job_type: type[Message], job_file: str) -> Message:
    return decode(job_type, Path(job_file).read_bytes())


def encode_event(event: object) -> str:
    """Name the event's class, because a program has several kinds of event."""
    return encode({"event": type(event).__name__, "fields": event})


def emit(event: object) -> None:
    print(encode_event(event), flush=True)


def decode_event(event_types: Iterable[type[Message]], line: str) -> Message | None:
    """Return the event on a line of output, or None for other text, such as a traceback."""
    types_by_name = {event_type.__name__: event_type for event_type in event_types}
    try:
        envelope = json.loads(line)
        event: Message = _rebuild(types_by_name[envelope["event"]], envelope["fields"])
    except (ValueError, TypeError, KeyError):
        return None
    return event


def _fields_of(message: Any) -> dict[str, object]:
    return {field.name: getattr(message, field.name) for field in fields(message)}


def _rebuild(annotation: Any, value: Any) -> Any:
    """Give a value that JSON has flattened the type that its annotation names."""
    if value is None:
        return None
    if isinstance(annotation, type) and is_dataclass(annotation):
        hints = get_type_hints(annotation)
        return annotation(**{name: _rebuild(hints[name], value[name]) for name in value})

    container, arguments = get_origin(annotation), get_args(annotation)
    if container in (Union, UnionType):
        choices = [choice for choice in arguments if choice is not NoneType]
        return _rebuild(choices[0], value) if len(choices) == 1 else value
    if container in (dict, Mapping):
        return {key: _rebuild(arguments[1], item) for key, item in value.items()}
    if container in (list, Sequence):
        return [_rebuild(arguments[0], item) for item in value]
    if container is tuple:
        item_types = [arguments[0]] * len(value) if arguments[-1] is ... else arguments
        return tuple(_rebuild(*pair) for pair in zip(item_types, value, strict=True))
    return value
