"""The codebook study's terms in plain words, by the pattern that finds each in a text."""

from rlclaims.studies.codebooks.thresholds import MARGIN, PAPER_NONZERO

GLOSSARY = {
    r"tokenizer|\btokens?\b": "A tokenizer is the network that turns a frame into a grid of "
    "tokens. Each token is one code from a learned list, the codebook, and stands over one cell "
    "of the frame.",
    "heatmap|Grad-CAM": "A heatmap shows which part of the frame a code depends on. It is made by "
    "Grad-CAM, which weights a layer's activity by a gradient.",
    r"\breadings?\b|decoder's input": "A reading is one way to fill in what the paper leaves "
    "open. We take heatmaps at the decoder's input, where codes are turned back into a picture, "
    "and in the encoder, where they are chosen.",
    "interpretable (tokenizer|control)|meaningless control": "The interpretable control is a "
    "tokenizer whose code is simply the nearest of 512 typical patches. The meaningless control "
    "holds the same information, scrambled across all the tokens.",
    r"\bcrops?\b": "A crop is the box of the frame where a heatmap is bright.",
    r"consisten|\bnull\b|matched random": "A code's consistency is how alike its crops look to a "
    "ResNet-50. The null is the same for random crops of the same episodes, sizes and places. A "
    f"code is consistent if it beats the null by {MARGIN}, beyond chance.",
    "cluster|silhouette": "A silhouette, from −1 to 1, says how well a code's crops stand apart "
    "from other codes' crops.",
    "thinned": "Thinned means that we dropped heatmaps at random until, as in the paper, "
    f"{PAPER_NONZERO:.0%} were left.",
    "co-occur": "Two codes' rate of co-occurrence is the frames with both, over the mean of the "
    "frames with each.",
    "held-out": "Held-out episodes are those that nothing was fitted or picked on.",
    "latent": "A latent is the encoder's output for one cell, before it is rounded to a code.",
    r"\bF1\b": "Macro-F1, from 0 to 1, scores a prediction of each tile's class (grass, water, "
    "cow and so on), with all classes counting equally.",
    "alignment": "Alignment is an extra loss that makes the codes predict the true tiles.",
    "precision": "A code's precision for grass is the share of the tiles under it that are grass. "
    "Its recall is the share of all grass that lies under it.",
    "own[- ]code": "A tile's own code is that of the cell which holds it. The own-code share is "
    "how well that code predicts the tile, from 0 for no better than its position to 1 for as "
    "well as all the codes together.",
    r"PSNR|\bdB\b": "PSNR, in dB, rises the more closely a frame is redrawn from its codes.",
}
ROLES = {
    "published": "IRIS's published design",
    "agent": "the playing agent's",
    "patches": "interpretable control",
    "scrambled": "meaningless control",
}


def role(source: str) -> str:
    return ROLES.get(source, "your model")
