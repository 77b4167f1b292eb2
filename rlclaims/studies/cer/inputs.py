"""What the replay study's stages depend on, so that a user's rule never reruns the paper's."""

import json
from typing import Any

from rlclaims.studies.record import Input


def inputs(params: Any) -> dict[str, Input]:
    readings = params["train_cer"]["readings"]
    rules = {a for reading in readings.values() for a in reading["algorithms"] if ":" in a}
    without = {
        name: reading | {"algorithms": [a for a in reading["algorithms"] if a not in rules]}
        for name, reading in readings.items()
    }
    return {
        "rules": Input(modules=sorted({rule.partition(":")[0] for rule in rules})),
        "readings": Input(more=lambda: json.dumps(without, sort_keys=True)),
    }
