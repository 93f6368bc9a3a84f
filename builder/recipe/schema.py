"""These classes define the recipe format.

docs/recipe.schema.json is generated from them, and editors show their docstrings as help.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    create_model,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from builder.recipe import values
from builder.recipe.validators import (
    AlsoWrittenAs,
    OneOrMore,
    OneOrMoreWithRepeats,
    ZeroOrMore,
    as_switch,
    choice,
    listed_names,
)

FORMAT = 1


def _known_format(number: int) -> int:
    if number != FORMAT:
        raise ValueError(f"this release reads format {FORMAT}.\nUpgrade tflite-builder.")
    return number


class Section(BaseModel):
    """A section is a mapping in a recipe. It refuses unknown keys, to catch misspellings."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_short_forms(cls, data: object) -> object:
        data = cls._expand(data)
        if not isinstance(data, dict):
            return data
        # A known key with nothing after it takes its default.
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: value for key, value in data.items() if value is not None or key not in known}

    @classmethod
    def _expand(cls, data: object) -> object:
        """Spell out this section's short forms."""
        return data


class ModelEntry(Section):
    path: values.ModelPattern
    """Name a .tflite, .task, Keras or frozen graph file, a SavedModel, or a pattern of them."""
    test_data: values.File | None = None
    """This .npz file of inputs and expected outputs takes the place of the reference runtime."""
    tolerance: values.Tolerance | None = None
    """An output may be off by this fraction of its largest expected value."""
    quantize: Annotated[
        Literal["none", "float16", "dynamic", "int8"], choice("none", "float16", "dynamic", "int8")
    ] = "none"
    calibration: values.File | None = None
    """This .npz file holds typical inputs. int8 needs it, and errors are measured on it."""
    signature: values.Text | None = None
    """Only this signature of a SavedModel is kept."""
    inputs: ZeroOrMore[values.Text] = ()
    outputs: ZeroOrMore[values.Text] = ()
    shapes: dict[str, values.Shape] = {}
    """Each input that is named here gets this shape in place of the model's own."""
    config: values.File | None = None
    """This tfcompile config.pbtxt takes the place of inputs, outputs and shapes."""
    cpp_class: values.CppClass | None = Field(None, alias="class")
    """This names the C++ class in an aot artifact. The default comes from the file's name."""
    transforms: values.Transforms = ()

    @model_validator(mode="after")
    def _config_stands_alone(self) -> "ModelEntry":
        if self.config and (self.inputs or self.outputs or self.shapes):
            raise ValueError("config states the inputs, outputs and shapes.\nRemove it, or them.")
        return self

    @classmethod
    def _expand(cls, data: object) -> object:
        """A path alone stands for an entry with no options."""
        return data if isinstance(data, dict) else {"path": data}

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return {"anyOf": [{"type": "string"}, handler(schema)]}


def _options_or_none(value: object) -> object:
    """Return None for an artifact that is switched off."""
    switch = as_switch(value)
    if switch is False:
        return None
    return {} if switch or value is None else value


class Artifacts(Section):
    # `recipe_schema` adds a key for each kind of artifact.

    @classmethod
    def _expand(cls, data: object) -> object:
        """`wheel`, `[wheel]`, `wheel:` and `wheel: true` all mean a wheel with its defaults."""
        if (names := listed_names(data)) is not None:
            return {name: {} for name in names}
        if isinstance(data, dict):
            return {kind: _options_or_none(value) for kind, value in data.items()}
        return data

    @model_validator(mode="after")
    def _not_empty(self) -> "Artifacts":
        if not self.requested():
            raise ValueError(
                "no artifact is named, or each is switched off.\n"
                "Add one, such as `wheel: {archs: [aarch64]}`."
            )
        return self

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        kind = {"enum": list(cls.model_fields)}
        return {"anyOf": [handler(schema), kind, {"type": "array", "items": kind}]}

    def requested(self) -> dict[str, Any]:
        """Return the options of each kind that the recipe names."""
        return {kind: options for kind, options in self if options is not None}


class CustomOp(Section):
    sources: OneOrMore[values.FilePattern]
    """Name C and C++ files. The headers that they include by relative path come along."""
    function: values.CppFunction = Field(alias="register")
    """This C++ function takes nothing and returns the op's TfLiteRegistration*."""


class Runtime(Section):
    ops: Annotated[Literal["models", "all"], choice("models", "all")] = "models"
    """Keep the ops that the models use, or every op."""
    extra_ops: ZeroOrMore[values.OpName] = ()
    """These ops are kept as well, for models to come."""
    extra_types: ZeroOrMore[values.TensorType] = ()
    """Every op keeps these types as well, for models to come."""
    custom_ops: dict[str, Annotated[CustomOp, AlsoWrittenAs({"const": False})]] = {}
    """List your own ops, each under the name that the models give it. false drops a base's op."""
    xnnpack: bool = True
    optimize: Annotated[Literal["speed", "size"], choice("speed", "size")] = "speed"
    """With size the runtime is smaller but slower, and a stack trace needs the symbols file."""
    cpu: values.Cpus = {}
    """Tune for this processor or board, or map each platform to one. The default is any."""
    custom_op_deps: ZeroOrMore[values.BazelLabel] = ()
    """The custom ops' sources depend on these Bazel targets of the TensorFlow tree."""
    flex: bool = False
    """Serve Select TF ops with TensorFlow's own library, which costs hours and many megabytes."""
    gpu: bool = False
    """Also build the GPU delegate, as an AAR of its own."""

    @field_validator("custom_ops", mode="before")
    @classmethod
    def _drop_ops_switched_off(cls, ops: object) -> object:
        if not isinstance(ops, dict):
            return ops
        return {name: op for name, op in ops.items() if as_switch(op) is not False}


class Source(Section):
    """This chooses the TensorFlow tree. The default is the pinned one."""

    git: values.GitUrl | None = None
    ref: values.GitRef | None = None
    """Name a branch, tag or commit. What it resolves to is kept in RECIPE.lock."""
    path: values.Folder | None = None
    """This checkout is built as it is on disk. It is only read."""
    patches: ZeroOrMore[values.File] = ()
    workspace: Annotated[
        Literal["auto", "slim", "upstream"], choice("auto", "slim", "upstream")
    ] = "auto"
    dependencies: Annotated[
        Literal["auto", "pinned", "download"], choice("auto", "pinned", "download")
    ] = "auto"
    """The upstream workspace downloads the tree's own, unless pinned gives it ours offline."""
    bazel: values.BazelVersion | None = None
    """This release of Bazel is used in place of the one in the tree's .bazelversion."""
    ndk: values.NdkRelease | None = None
    """This NDK is used in place of the one that the tree's release is known to support."""

    @model_validator(mode="after")
    def _one_origin(self) -> "Source":
        if self.git and self.path:
            raise ValueError("both git and path are given.\nKeep one.")
        if self.ref and not self.git:
            raise ValueError(
                "ref is given without git.\nAdd git, which can be a folder, or remove ref."
            )
        return self

    @property
    def is_own(self) -> bool:
        """Tell whether the user brings a tree in place of the pinned one."""
        return bool(self.git or self.path)


class Android(Section):
    accept_licenses: bool = False
    """Accept the NDK's licence, so that the pinned release can be downloaded."""


class Resources(Section):
    memory: values.Memory = None
    """Give the container's memory limit, or auto."""
    jobs: values.Jobs = None
    """Give the number of compiles that run at once, or auto."""


class Recipe(Section):
    """A recipe describes one product: its models, and the artifacts to build for them."""

    model_config = ConfigDict(json_schema_extra={"patternProperties": {"^x-": {}}})

    format: Annotated[int, AfterValidator(_known_format)] = FORMAT
    extends: values.File | None = None
    """The recipe starts from this base. Mappings merge, and lists replace."""
    name: values.Name
    version: values.Version = "0.0.0"
    models: OneOrMoreWithRepeats[ModelEntry]
    artifacts: Artifacts
    runtime: Runtime = Runtime()
    source: Source = Source()
    sysroot: values.Sysroots = {}
    """Build and prove against this root file system, or map each platform to one."""
    android: Android = Android()
    resources: Resources = Resources()

    @classmethod
    def _expand(cls, data: object) -> object:
        """Keys that start with `x-` are a place to define anchors."""
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if not key.startswith("x-")}
        return data


def recipe_schema(kinds: Mapping[str, type[Section]]) -> type[Recipe]:
    """Complete the format with a key under `artifacts` for each kind, which holds its options."""
    or_switch = AlsoWrittenAs({"type": "boolean"})
    keys: dict[str, Any] = {
        name: (Annotated[options | None, or_switch], Field(None, description=options.__doc__))
        for name, options in kinds.items()
    }
    artifacts = create_model("Artifacts", __base__=Artifacts, **keys)
    return create_model(
        "Recipe", __base__=Recipe, __doc__=Recipe.__doc__, artifacts=(artifacts, ...)
    )
