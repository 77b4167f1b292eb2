import pytest
import torch

from rlclaims.iris.quantizer import Reviver, nearest


@pytest.mark.parametrize(("frames", "codes"), [(0, 8), (3, 8), (11, 4096), (2, 16_384)])
def test_the_nearest_code_is_found_however_the_work_is_split(frames, codes):
    torch.manual_seed(codes)
    latents, codebook = torch.randn(frames, 5, 4, 6), torch.randn(codes, 5)
    distances = torch.cdist(latents.flatten(2).mT.double(), codebook.double())
    assert torch.equal(nearest(latents, codebook), distances.argmin(-1))


def test_only_idle_codes_are_revived_each_onto_another_badly_served_latent():
    torch.manual_seed(0)
    latents, tokens, firsts = torch.tensor([[[[0.0, 1, 3]]]]), torch.tensor([[1, 1, 1]]), []
    for _ in range(1000):
        codebook, reviver = torch.tensor([[9.0], [0], [9], [9], [9], [9]]), Reviver(6, patience=5)
        reviver.idle[2] = 4
        reviver(codebook, latents, tokens)
        assert codebook[[1, 2, 4, 5], 0].tolist() == [0, 9, 0, 9]  # there are only three latents
        assert sorted(codebook[[0, 3], 0].tolist()) == [1, 3]
        assert reviver.idle.tolist() == [0, 0, 5, 0, 0, 6]
        firsts.append(codebook[0].item() == 3)
    assert sum(firsts) / 1000 == pytest.approx(9 / (9 + 1), abs=0.03)  # by squared error
