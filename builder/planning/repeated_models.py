"""Merges the entries of a recipe that name one model, whether by path, pattern or link."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from builder.planning.tensorflow_model import tensorflow_format
from builder.recipe.schema import ModelEntry
from builder.support.errors import InputError, raise_together
from builder.support.input_files import real_path

# These options change only how a model is proved. Any other changes what it is converted to.
_PROOF_OPTIONS = {"test_data", "tolerance"}


class _Mention(NamedTuple):
    """The entry at this place in `models` reaches a model by this path."""

    number: int
    path: Path
    entry: ModelEntry

    @property
    def options(self) -> list[str]:
        return sorted(self.entry.model_fields_set - {"path"})


def entries_by_model(entries: Sequence[ModelEntry]) -> list[tuple[Path, ModelEntry]]:
    """Pair each model with all the options that it is given, or refuse those that clash."""
    by_file: defaultdict[Path, defaultdict[str, list[_Mention]]]
    by_file = defaultdict(lambda: defaultdict(list))
    for number, entry in enumerate(entries):
        conversion = _conversion_settings(entry)
        for path in entry.path:
            model_format = tensorflow_format(path)
            file = real_path(path)
            if model_format == "saved_model" and not file.is_dir():
                file = file.parent
            # A TensorFlow model is converted once for each way in which it is asked for.
            by_file[file][conversion if model_format else ""].append(_Mention(number, path, entry))

    models = [mentions for variants in by_file.values() for mentions in variants.values()]
    raise_together(clash for mentions in models for clash in _clashes(mentions))
    return [_merged(mentions) for mentions in models]


def _conversion_settings(entry: ModelEntry) -> str:
    names = ModelEntry.model_fields.keys() - _PROOF_OPTIONS - {"path"}
    return repr([_comparable(getattr(entry, name)) for name in sorted(names)])


def _comparable(value: object) -> object:
    """A file is the same by any path, and a mapping is the same in any order."""
    if isinstance(value, Path):
        return real_path(value)
    return sorted(value.items()) if isinstance(value, dict) else value


def _clashes(mentions: Sequence[_Mention]) -> Iterator[InputError]:
    first_to_give: dict[str, _Mention] = {}
    for mention in mentions:
        for name in mention.options:
            first = first_to_give.setdefault(name, mention)
            earlier, later = getattr(first.entry, name), getattr(mention.entry, name)
            if _comparable(earlier) != _comparable(later):
                key = ModelEntry.model_fields[name].alias or name
                yield InputError(
                    f"One model is given two values for `{key}`: {earlier} in "
                    f"models[{first.number}] ({first.path}), and {later} in "
                    f"models[{mention.number}] ({mention.path}).",
                    "Keep one of them, or narrow the pattern that matches the model.",
                )


def _merged(mentions: Sequence[_Mention]) -> tuple[Path, ModelEntry]:
    options = {
        name: getattr(mention.entry, name) for mention in mentions for name in mention.options
    }
    # A .tflite file is named by the last path that comes with options, and not by a bare pattern.
    named_by = mentions[0]
    if not tensorflow_format(named_by.path):
        named_by = next((mention for mention in reversed(mentions) if mention.options), named_by)
    return named_by.path, named_by.entry.model_copy(update=options)
