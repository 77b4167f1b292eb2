"""Every exhibit of the replay study, in the report's order."""

from rlclaims.studies.cer.figures import causes, diagrams, outcomes, paper

EXHIBITS = [
    exhibit for module in (diagrams, paper, outcomes, causes) for exhibit in module.EXHIBITS
]
