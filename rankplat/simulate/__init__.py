"""Random judges around a known center. The same arguments always give the same Profile."""

from rankplat.simulate.models import (
    MODELS,
    Simulated,
    ball,
    exponential,
    generate,
    mallows,
    ratings,
)

__all__ = ["MODELS", "Simulated", "ball", "exponential", "generate", "mallows", "ratings"]
