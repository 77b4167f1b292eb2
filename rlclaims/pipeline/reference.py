"""Prints docs/parameters.md, from the parameters' models and the profiles."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from rlclaims.pipeline import params, workspace

HEAD = """# Parameters

<!-- python -m rlclaims.pipeline.reference > docs/parameters.md -->
Set a key in a workspace's `params.yaml`, or with `rlclaims init DIR --set collect.episodes=200`.
An empty cell under `paper` means the same as `cpu`. `NAME` is a name of yours, in lower case.
"""
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def _allowed(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return ", or ".join(map(_allowed, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if schema["type"] == "array":
        return f"list of {_allowed(schema['items'])}"
    bounds = [f"{sign} {schema[name]:,}" for name, sign in BOUNDS.items() if name in schema]
    return " ".join([schema["type"], " and ".join(bounds)]).strip()


def _keys(schema: dict[str, Any], models: dict[str, Any], key: str) -> Iterator[tuple[str, Any]]:
    if "$ref" in schema:
        schema = models[schema["$ref"].rpartition("/")[2]]
    if "properties" in schema:
        for name, inner in schema["properties"].items():
            yield from _keys(inner, models, f"{key}.{name}")
    elif "patternProperties" in schema:
        (each,) = schema["patternProperties"].values()
        yield from _keys(each, models, f"{key}.NAME")
    else:
        yield key, schema


def _section(name: str, model: type[BaseModel]) -> Iterator[str]:
    cpu, paper = map(workspace.profile_settings, ("cpu", "paper"))
    yield f"## `{name}`\n\n| Key | Meaning | Allowed | `cpu` | `paper` |\n|---|---|---|---|---|"
    schema = model.model_json_schema()
    for key, field in _keys(schema, schema.get("$defs", {}), name):
        values = [json.dumps(cpu[key]), json.dumps(paper[key])] if key in cpu else ["", ""]
        cells = [
            field["description"],
            _allowed(field),
            values[0],
            values[1] * (values[0] != values[1]),
        ]
        yield f"| `{key.partition('.')[2]}` | {' | '.join(cells)} |"
    yield ""


def page() -> str:
    sections = (line for item in params.SECTIONS.items() for line in _section(*item))
    return "\n".join([HEAD, *sections])


if __name__ == "__main__":
    print(page(), end="")
