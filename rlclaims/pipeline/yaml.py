"""YAML as DVC reads it: version 1.2, in which `1e-4` is a number."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, RoundTripRepresenter, YAMLError

from rlclaims.artifacts.files import writing
from rlclaims.errors import UserError


def read_yaml(path: Path, comments: bool = False) -> Any:
    try:
        return YAML(typ="rt" if comments else "safe").load(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise UserError(f"{path} is not here. Make a workspace with `rlclaims init DIR`.") from None
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again with that encoding.") from None
    except YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None


class _Representer(RoundTripRepresenter):
    def represent_str(self, data: str) -> Any:
        """Inside brackets, the fast parser refuses these two signs unless they are quoted."""
        style = '"' if {":", "?"} & set(data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Representer.add_representer(str, _Representer.represent_str)


def write_yaml(path: Path, content: Any) -> None:
    yaml = YAML()
    yaml.Representer, yaml.width = _Representer, 200
    with writing(path) as scratch:
        yaml.dump(content, scratch)
