"""Reading `params.yaml`, with errors that name the file, the key and what is allowed."""

import copy
import difflib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, ValidationError, create_model
from ruamel.yaml import YAML, YAMLError

from rlclaims.errors import UserError
from rlclaims.figures.params import Plot
from rlclaims.pipeline.yaml import read_yaml
from rlclaims.schema import Index, Name, Params
from rlclaims.studies.registry import STUDIES


class Compute(Params):
    workers: Annotated[
        Index,
        Field(le=1024, description="A stage's processes; 0 for one a core, or as many as fit."),
    ]
    scheduler: str | None = Field(description="A Dask scheduler's address, in their place.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        description="`auto` takes a GPU if there is one."
    )
    weights: str | None = Field(description="A folder of pretrained weights, in place of the hub.")

    def apply(self) -> None:
        """Through the environment, which worker processes inherit."""
        os.environ["RLCLAIMS_DEVICE"] = self.device
        if self.weights:
            os.environ["RLCLAIMS_WEIGHTS"] = str(Path(self.weights).expanduser().absolute())


SECTIONS: dict[str, type[Params]] = {
    "compute": Compute,
    **{name: model for study in STUDIES for name, model in study.sections.items()},
    "plot": Plot,
}
_fields: dict[str, Any] = {"profile": Name, **SECTIONS}
_File = create_model("ParamsFile", __base__=Params, **_fields)


def load(path: Path = Path("params.yaml")) -> dict[str, Any]:
    return validate(read_yaml(path), path)


def is_outdated(content: Any) -> bool:
    """Of release 0.4.0 or earlier."""
    settings = flatten(content)
    return "controls.tile_codes" in settings and "models.judged" not in settings


def validate(content: Any, source: object) -> dict[str, Any]:
    """Each section as its model, by name."""
    if is_outdated(content):
        raise UserError(f"{source} is from an earlier release. `rlclaims run` upgrades it.")
    try:
        sections = dict(_File.model_validate(content))
    except ValidationError as error:
        problems = list(_explain(error))
    else:
        problems = [problem for study in STUDIES for problem in study.misfits(sections)]
    if problems:
        raise UserError("\n".join(f"{source}: {problem}" for problem in problems))
    return sections


def nearest(word: str, known: list[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word, known, 1)), None)


def hint(word: str, known: list[str]) -> str:
    right = nearest(word, known)
    return f"Did you mean `{right}`?" if right else f"The choices are {', '.join(known)}."


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    kind: Any = _File
    for key in location:
        fields = getattr(kind, "model_fields", None)
        kind = fields[key].annotation if fields else get_args(kind)[-1]
    return list(kind.model_fields)


def _explain(error: ValidationError) -> Iterator[str]:
    meant = set()
    for problem in sorted(error.errors(), key=lambda p: p["type"] != "extra_forbidden"):
        where = problem["loc"]
        key = ".".join(map(str, where)) or "the file"
        if problem["type"] == "extra_forbidden":
            word, known = str(where[-1]), _keys_at(where[:-1])
            meant.add((*where[:-1], nearest(word, known)))
            yield f"{key}: unknown key. {hint(word, known)}"
        elif problem["type"] == "value_error":
            yield f"{key}: {problem['ctx']['error']}"
        elif problem["type"] == "model_type":
            yield f"{key}: should hold keys and values, not {problem['input']!r}"
        elif problem["type"] != "missing":
            yield f"{key}: {problem['msg']}, not {problem['input']!r}"
        elif where not in meant:
            yield f"{key}: this key is missing"


def merge(base: Any, changes: Mapping[str, Any]) -> Any:
    """Mappings merge key by key, in place; null removes one; anything else is replaced."""
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merge(base[key], value)
        elif value is None and isinstance(base.get(key), Mapping):
            del base[key]
        else:
            base[key] = copy.deepcopy(value)
    return base


def parse_setting(setting: str) -> dict[str, Any]:
    """`a.b=1` -> {"a": {"b": 1}}."""
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise UserError(f"--set takes KEY=VALUE, such as collect.episodes=20, not {setting!r}")
    try:
        value = YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        raise UserError(f"--set {key}: {text!r} is not a YAML value") from error
    for part in reversed(key.strip().split(".")):
        value = {part: value}
    return value


def flatten(value: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(value, Mapping):
        return {prefix: value}
    nested = (flatten(item, f"{prefix}.{key}".lstrip(".")) for key, item in value.items())
    return {key: item for part in nested for key, item in part.items()}


def settings(sections: dict[str, Any]) -> dict[str, Any]:
    """Every parameter by its dotted key, with defaults filled in."""
    return flatten(
        {k: v.model_dump(mode="json") if isinstance(v, Params) else v for k, v in sections.items()}
    )
