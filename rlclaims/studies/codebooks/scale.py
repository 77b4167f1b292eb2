"""What was run, in the words that go beside the results. They give numbers, and no labels."""

from rlclaims.iris.params import AgentParams
from rlclaims.studies.codebooks.shipped import SHA256
from rlclaims.studies.codebooks.statements import PAPER_FRAMES
from rlclaims.studies.codebooks.tables import ModelResults
from rlclaims.studies.record import Sections


def model(own: ModelResults, sections: Sections) -> str:
    card, iris, recipe = own.card, sections["train_iris"], sections["train_tokenizer"]
    kind = "IRIS's published tokenizer" if card.published_architecture else "a smaller tokenizer"
    if card.source == "published":
        if not recipe.retrain:
            return f"{kind} as we trained it"
        return f"{kind} after {recipe.updates:,} updates of {recipe.optimization.batch} frames"
    if card.source != "agent":
        return f"your model {card.file or card.path}"
    if not (source := own.json("train_iris/source")):
        phase = iris.tokenizer
        updates = phase.updates * (min(phase.stop, iris.epochs) - phase.start)
        return f"{kind} after {updates:,} updates of {phase.batch} frames"
    shipped = source["sha256"] == SHA256["agent.pt"]
    return "the shipped small agent's tokenizer" if shipped else f"your model {source['name']}"


def play(own: ModelResults, sections: Sections) -> str:
    """Whose episodes they are."""
    collect, iris = sections["collect"], sections["train_iris"]
    if collect.recordings:
        return "your recordings"
    source = own.json("train_iris/source")
    if collect.published or source.get("sha256") == SHA256["agent.pt"]:
        return "a much smaller agent's play"
    if source:
        return "your agent's play"
    return "IRIS's play" if iris.agent == AgentParams() else "a much smaller agent's play"


def of_model(own: ModelResults, sections: Sections) -> str:
    sizes = own.json("analyze/sizes")
    whose = "your " * bool(sections["collect"].recordings)
    return (
        f"{model(own, sections)}, on {sizes['frames']:,} frames of {whose}"
        f"{sizes['episodes']:,} episodes (the paper has {PAPER_FRAMES:,} frames), with "
        f"{sizes['sampled_crops']:,} crops at {sections['embed'].crop_size} pixels"
    )


def of_hypotheses(sections: Sections) -> str:
    plan = sections["train_controls"]
    return (
        f"small tokenizers of our own, not the paper's model, after {plan.updates:,} updates; "
        f"training seeds: {plan.seeds}"
    )
