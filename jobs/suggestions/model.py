"""The model behind the ranker."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from jobs.matrices import Vector

EPOCHS = 8


class Model:
    """A small neural network, which scores millions of candidates many times faster than boosted trees do."""

    def __init__(self, features: Vector, labels: Vector) -> None:
        batch = min(512, len(labels))
        network = MLPClassifier(
            (64, 32), alpha=0.02, batch_size=batch, learning_rate_init=0.002, max_iter=EPOCHS, random_state=0
        )
        self._pipeline = make_pipeline(StandardScaler(), network)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._pipeline.fit(features, labels)

    def chances(self, features: Vector) -> Vector:
        """Return the chance that each candidate is followed."""
        chances: Vector = self._pipeline.predict_proba(features)[:, 1]
        return chances
