"""What the tables' keys are called in words."""

NAMES = {"dqn": "DQN", "per": "PER", "cer_nocontrast": "CER without contrast", "cer": "CER"}
LITERAL, NOISE, TD, SHORT = "literal", "noise_distance", "td", "short_timeout"
READINGS = {
    LITERAL: "The paper as it is written, with our choices where it is silent.",
    NOISE: "A control: CER measures the size of a move by random noise, which says nothing.",
    TD: "The network learns one-step Q-learning targets, in place of whole episodes' returns.",
    "discounted": "The reward at the goal is discounted like any other.",
    "more_updates": "Four updates after each episode, in place of one.",
    "random_contrast": "A contrast is any sample of another action, and not the most recent.",
    "waypoints_only": "Only steps onto a new waypoint may enter CER's second buffer.",
    "glorot": "The network starts as in Keras, with Glorot-uniform weights and zero biases.",
    "warm_up": "Learning waits until the buffer holds a whole batch.",
    "minibatches": "Each batch is learnt in 128 steps of 32 samples, as Keras's fit does.",
    "half_length": "Half the episodes.",
    "double_length": "Twice the episodes.",
    SHORT: "Experiment 3 with Experiment 1's timeout and schedule, which the paper says fails.",
    "leaky": "A ReLU with a slope of 0.1 below zero, so that every unit keeps learning.",
    "leaky_waypoints": "The leaky ReLU, and only steps onto a new waypoint in the second buffer.",
    "best_chance": "A leaky ReLU, waypoint steps only and discounting: the best found for CER.",
}


def name_of(algorithm: str) -> str:
    """A user's rule goes by its MODULE:CLASS."""
    return NAMES.get(algorithm, algorithm)


def title_of(experiment: str) -> str:
    number = experiment.removeprefix("exp")
    return f"Experiment {number}" if number.isdigit() else experiment
