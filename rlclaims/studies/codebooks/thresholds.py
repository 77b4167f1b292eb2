"""The thresholds that a measure itself needs. The claims' rules import them, and add the rest."""

LEVEL = 0.05  # of an interval
FEWEST_EPISODES = 10  # on which a measure may rest
HEALTHY_CODES, HEALTHY_PSNR = 100, 20  # a model with less gets no verdicts
PAPER_NONZERO = 0.1  # the share of heatmaps that the paper kept, to which K5 to K7 thin ours
CANDIDATES = 5  # K10: codes picked for each concept
MARGIN = 0.05  # by which a consistent code or pair beats the null
FALSE_DISCOVERY_RATE = 0.05
STRONG_SILHOUETTE = 0.25  # K4
PRECISE = 0.8  # K10: the precision of a code that captures a concept
UNIQUE = 0.5  # K11: the recall above which one code has a tile class to itself
PREDICTED = 0.05  # K11 and K12: the F1 above position alone at which tokens tell of tiles
TOP = 10  # the paper looks at its top ten codes, and its top ten pairs
SHOWN_PAIRS = 2  # and at the crops of the top two pairs
K10_CONCEPTS = ("grass", "water", "stone", "inventory")
