"""Every exhibit of the replay study, in the report's order."""

from rlclaims.studies.cer.figures import causes, diagrams, outcomes, paper

EXHIBITS = [
    exhibit._replace(stage="analyze_cer")
    for module in (diagrams, paper, outcomes, causes)
    for exhibit in module.EXHIBITS
]
