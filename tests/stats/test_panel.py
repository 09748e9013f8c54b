import numpy as np
import pytest

from rankplat.stats.panel import Urn


@pytest.mark.parametrize("each", [1, 100], ids=["judge by judge", "kind by kind"])
def test_draws_have_the_moments_of_their_distributions(each):
    counts, sizes = each * np.array([5, 0, 2, 3]), each * np.array([2, 3, 5])
    urn, rng, judges = Urn(counts), np.random.default_rng(0), 10 * each
    spread = counts * (1 - counts / judges)
    samples = np.array([urn.resample(rng) for _ in range(3000)])
    assert (samples.sum(axis=1) == judges).all()
    assert samples.mean(axis=0) == pytest.approx(counts, rel=0.05)
    assert samples.var(axis=0) == pytest.approx(spread, rel=0.1)
    hands = [hand for _ in range(3000) for hand in urn.deal(rng, sizes)]
    deals = np.array([np.bincount(*hand, minlength=4) for hand in hands]).reshape(3000, 3, 4)
    assert (deals.sum(axis=1) == counts).all()
    assert (deals.sum(axis=2) == sizes).all()
    assert deals[:, 1].mean(axis=0) == pytest.approx(0.3 * counts, rel=0.08)
    assert deals[:, 1].var(axis=0) == pytest.approx(0.21 * spread * judges / (judges - 1), rel=0.1)
