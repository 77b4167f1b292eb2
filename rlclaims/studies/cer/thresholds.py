"""Every number in the claims' rules. docs/replay-study.md says when they were fixed."""

from rlclaims.verdicts import Rule

FINAL_EPISODES = 100  # a run's final return is its mean over these
FEWEST_SEEDS = 30  # for a verdict: on fewer, the t interval covers less than it says
POWER = 0.8  # the chance of showing a difference, at which seeds count as enough

MARGIN = 0.5  # a smaller difference in return is negligible: a twentieth of the prize
EPISODE_MARGIN = 1 / 20  # of the run, for a difference in episodes
SHARE_MARGIN = 1 / 20  # of the seeds
BEATS = Rule(low=0, refuted_below=MARGIN)
LIKE = Rule(-MARGIN, MARGIN, inclusive=True)
NO_WORSE = Rule(low=-MARGIN, inclusive=True)
WIDER = {LIKE: Rule(-2, 2, inclusive=True), NO_WORSE: Rule(low=-1)}  # release 0.4.0's

FAR_BELOW = Rule(high=8)
# Ten successes in ten are as likely as not at 0.93, and have a chance of 5% at 0.74.
TEN_OF_TEN = Rule(low=0.93, refuted_below=0.74)
MOST_OF_TRAINING = Rule(low=0.5)
SEPARATED_BY, SEPARATED_FOR = 1, 50  # two action values: by this much, for this many episodes

_OTHERS = "dqn", "per", "cer_nocontrast"
PAPER_AHEAD = {  # in each pair, the paper has the first ending above the second
    "exp1": [("cer", other) for other in _OTHERS],
    "exp2": [(a, b) for a in ("cer", "cer_nocontrast") for b in ("dqn", "per")],
    "exp3": [("cer", other) for other in _OTHERS],
    "exp4": [("dqn", "cer_nocontrast")],
}
PAPER_ALIKE = {"exp4": [("cer", "per")]}
