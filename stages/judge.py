"""A verdict on each claim, computed from the other stages' tables."""

from rlclaims.artifacts.layout import REPORTS, results
from rlclaims.artifacts.results import Results, write_results
from rlclaims.artifacts.tables import write_json
from rlclaims.claims import scale, scorecard
from rlclaims.iris.params import TrainIris
from rlclaims.pipeline.stage import Stage, run_stage
from rlclaims.studies.cer.params import TrainCer
from rlclaims.studies.codebooks.params import Collect, Embed


def main(run: Stage) -> None:
    found, profile = Results(), run.sections["profile"]
    source = found.json("train_iris/source")
    scales = {
        "codebooks": scale.codebook_scale(
            profile, source, run.params(TrainIris), run.params(Collect), run.params(Embed)
        ),
        "cer": scale.cer_scale(run.params(TrainCer)),
    }
    claims, sensitivity = scorecard.judge(found, profile, scales)
    write_json(REPORTS / "claims.json", claims)
    write_json(REPORTS / "metrics.json", scorecard.metrics(found))
    write_json(results("judge") / "run.json", {"profile": profile, "scales": scales})
    write_results("judge", sensitivity=sensitivity)


if __name__ == "__main__":
    run_stage(main)
