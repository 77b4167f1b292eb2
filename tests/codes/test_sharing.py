"""Work that is done once and looked up gives what doing it each time would."""

import numpy as np
import pandas as pd
import torch

from lightning_modules.predict import Heatmaps
from lightning_modules.reading import box_embedder
from rlclaims.artifacts.arrays import write_arrays
from rlclaims.artifacts.embeddings import KIND, Library
from rlclaims.codes import gradcam
from rlclaims.codes.params import GradCam
from rlclaims.codes.protocol import encode
from rlclaims.studies.codebooks.method import crops
from rlclaims.studies.codebooks.method.cells import Table, own_cells
from tests.profiles import sections
from tests.samples import random_play, resnet_weights, untrained_tokenizer


def test_maps_looked_up_by_code_and_position_are_the_frames_own():
    tokenizer, frames = untrained_tokenizer(), random_play()[0][::60].copy()
    tokens = encode(tokenizer, frames)
    table, pixels = Table.of(tokens, 512), torch.from_numpy(frames)
    made_up = gradcam(tokenizer, pixels, "decoder", "input", torch.from_numpy(table.tokens))
    direct = gradcam(tokenizer, pixels, "decoder", "input")
    assert 0 < (direct.amax((2, 3)) > 0).float().mean() < 1
    np.testing.assert_allclose(table.look_up(made_up.numpy(), tokens), direct, atol=1e-4)


def test_a_controls_crops_are_its_tokens_own_cells():
    boxes = crops.find_boxes(own_cells(1, (4, 4))["maps"], np.zeros((1, 16), int), 0.5, 49)
    cells = [[16 * row, 16 * column, 16, 16] for row in range(4) for column in range(4)]
    assert boxes[crops.BOX].to_numpy().tolist() == cells


def test_an_embedding_does_not_depend_on_the_others_in_its_call():
    embed, frames = box_embedder(resnet_weights(), sections("smoke")["embed"]), random_play()[0]
    boxes = np.array([[frame, 0, frame, 16, 20] for frame in range(19)])
    assert np.array_equal(embed(frames, boxes)[[17, 2]], embed(frames, boxes[[17, 2]]))


def test_only_equal_pictures_share_a_key_and_the_library_gives_each_its_vector(tmp_path):
    frames = np.zeros((2, 64, 64, 3), np.uint8)
    frames[1, 0, 0, 0] = 1
    boxes = np.array([[0, 0, 0, 4, 8], [1, 8, 8, 4, 8], [0, 0, 0, 8, 4], [1, 0, 0, 4, 8]])
    keys = crops.keys(frames, boxes)
    assert pd.factorize(keys)[0].tolist() == [0, 0, 1, 2]
    library, keys = Library(tmp_path), np.unique(keys)
    for rows in [2, 0], [1]:
        assert library.lacks(keys)[rows].all()
        write_arrays(library.place_for(keys[rows]), KIND, {"keys": keys[rows], "vectors": rows})
    library.fill(keys[1:], vectors := np.zeros(2))
    assert (vectors.tolist(), library.lacks(keys).any()) == ([1, 2], False)


def test_the_sample_is_uniform_and_models_share_it():
    frame, position = np.divmod(np.arange(16_000), 16)
    boxes = pd.DataFrame({"frame": frame, "position": position}).assign(
        **dict.fromkeys(crops.BOX, 1)
    )
    whole, half = (crops.sample(own, 4000, 0)[0].query("sampled") for own in (boxes, boxes[::2]))
    for column in whole["position"], whole["frame"] // 63:
        assert np.bincount(column)[:15].std() < 25  # a binomial's is 14
    assert len(half.merge(whole, on=["frame", "position"])) == (whole["position"] % 2 == 0).sum()


def test_the_encoders_maps_bring_the_tokens_with_no_second_pass():
    tokenizer, frames, passes = untrained_tokenizer(), random_play()[0][::200].copy(), []
    with tokenizer.encoder.register_forward_hook(lambda _, __, out: passes.append(len(out))):
        found = Heatmaps(tokenizer, GradCam(target="dot", layer=None)).of(frames)
    assert sum(passes) == len(frames)
    assert np.array_equal(found["tokens"], encode(tokenizer, frames))
