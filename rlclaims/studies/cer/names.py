"""What the tables' keys are called in words."""

from rlclaims.studies.cer.thresholds import FINAL_EPISODES, MARGIN

NAMES = {"dqn": "DQN", "per": "PER", "cer_nocontrast": "CER without contrast", "cer": "CER"}
LITERAL, NOISE, TD, SHORT = "literal", "noise_distance", "td", "short_timeout"
READINGS = {  # a few words, and a sentence
    LITERAL: ("the paper as written", "The paper as written, with our choices where it is silent."),
    NOISE: ("a noise distance", "A control: CER measures the size of a move by random noise."),
    TD: ("one-step targets", "The network learns Q-learning's targets, and not whole returns."),
    "discounted": ("a discounted prize", "The reward at the goal is discounted like any other."),
    "more_updates": ("four updates", "Four updates after each episode, in place of one."),
    "random_contrast": ("a random contrast", "Any sample of another action, not the most recent."),
    "waypoints_only": ("waypoint steps only", "Only those may enter CER's second buffer."),
    "glorot": ("Keras's initial weights", "Glorot-uniform weights, and biases of zero."),
    "warm_up": ("a warm-up", "Learning waits until the buffer holds a whole batch."),
    "minibatches": ("minibatches", "Each batch is learnt in steps of 32, as by Keras's fit."),
    "half_length": ("half the episodes", "Each run is half as long."),
    "double_length": ("twice the episodes", "Each run is twice as long."),
    SHORT: (
        "a short timeout",
        "With Experiment 1's timeout and schedule, which the paper says fails.",
    ),
    "leaky": ("a leaky ReLU", "A slope of 0.1 below zero, so that every unit keeps learning."),
    "leaky_waypoints": ("leaky, waypoint steps", "A leaky ReLU, and only waypoint steps admitted."),
    "best_chance": (
        "CER's best chance",
        "A leaky ReLU, waypoint steps only and a discounted prize.",
    ),
}
GLOSSARY = {
    r"waypoint|\bW[12]\b": "The agent crosses a grid from corner to corner. A waypoint (W1, W2) is "
    "another corner, and visiting it on the way changes the prize at the goal, to as much as 10.",
    "without contrast|no contrast": "A contrast is a stored step from the same state with another "
    "action. CER without contrast replays the unusual steps alone.",
    r"ahead of|level with|told from|final return": "Algorithms are compared seed by seed in final "
    f"return, the mean over a run's last {FINAL_EPISODES} episodes. Brackets give 95% intervals, "
    f"and two algorithms are level if theirs holds zero and stays within {MARGIN}.",
    "best return": "The best return is that of the shortest path to the largest prize.",
    "greedy": "A greedy episode is one without exploration, played when training has ended.",
    r"\bgap\b": "The gap is between the network's values of the right and the wrong action, in "
    "the cell just before the waypoint and in the one just after.",
    "distance": "CER finds unusual steps by the distance that the state moves. As a control we "
    "replace that distance by random noise.",
    "temporal-difference|one-step": "The paper's networks learn each episode's whole return. A "
    "temporal-difference target is one reward plus the next state's value, as in Q-learning.",
    r"\breadings?\b": "A reading is one way to fill in what the paper leaves open. The learning "
    "curves describe each.",
    "exploratory": "An exploratory change was chosen after seeing results, and decides no verdict.",
}


def label_of(reading: str) -> str:
    """A user's reading goes by its key."""
    return READINGS.get(reading, (reading,))[0]


def name_of(algorithm: str) -> str:
    """A user's rule goes by its MODULE:CLASS."""
    return NAMES.get(algorithm, algorithm)


def title_of(experiment: str) -> str:
    number = experiment.removeprefix("exp")
    return f"Experiment {number}" if number.isdigit() else experiment
