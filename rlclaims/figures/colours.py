"""The colours of the figures and the report: Okabe and Ito's, for colour-blind readers."""

BLUE, ORANGE, GREEN, PURPLE = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, GREY = "#D55E00", "#555555"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, GREY, RED)
COLOURS = {"cer": BLUE, "dqn": ORANGE, "per": GREEN, "cer_nocontrast": PURPLE}
