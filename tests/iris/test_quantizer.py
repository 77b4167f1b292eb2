import pytest
import torch

from rlclaims.iris.quantizer import nearest


@pytest.mark.parametrize(("frames", "codes"), [(0, 8), (3, 8), (11, 4096), (2, 16_384)])
def test_the_nearest_code_is_found_however_the_work_is_split(frames, codes):
    torch.manual_seed(codes)
    latents, codebook = torch.randn(frames, 5, 4, 6), torch.randn(codes, 5)
    distances = torch.cdist(latents.flatten(2).mT.double(), codebook.double())
    assert torch.equal(nearest(latents, codebook), distances.argmin(-1))
