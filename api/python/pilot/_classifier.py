"""A policy as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from pilot import _core
from pilot._data import header
from pilot._programs import Mode, Sketch, init


def unused(name: str, frame: pd.DataFrame) -> str:
    taken = {header(column).strip().casefold() for column in [*frame.columns, *frame.index.names]}
    while name in taken:
        name += "_"
    return name


def told_apart(classes: list[str]) -> list[str]:
    """As labels, letter case does not count, and a class such as "NA" would be missing."""
    labels: dict[str, str] = {}
    for name in map(str.strip, classes):
        while _core.is_missing(name) or name.casefold() in labels:
            name += "_"
        labels[name.casefold()] = name
    return list(labels.values())


def as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.copy(deep=False)
    if hasattr(X, "toarray"):  # sparse, as a OneHotEncoder leaves it
        X = X.toarray()
    cells = np.asarray(X)
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(
            f"X needs a row for each frame and a column for each input, not the shape {cells.shape}"
        )
    return pd.DataFrame(cells, copy=False).add_prefix("x").infer_objects()


class PolicyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a policy whose actions are the classes. The rows of X are frames, in order.

    Args:
        sketch: A `Sketch` or its text. By default `init` makes one from X and y.
        episode: The columns or index levels of X that tell episodes apart. Unlike the `episodes`
            of `fit` and `predict`, they follow X through `cross_val_score`.
        time: The column or index level of X that is the clock.
        mode: As in `Policy.run`.
        seed, max_size, read_as, time_limit, threads: As in `Sketch.synthesize`.

    Attributes:
        policy_: The `Policy` that was learned.
        sketch_: The `Sketch` that it was learned from.
        classes_: The values of y, in order.
    """

    __module__ = "pilot"

    def __init__(
        self,
        sketch: Sketch | str | None = None,
        *,
        episode: Hashable | list[Hashable] = None,
        time: Hashable = None,
        mode: Mode = "filter",
        seed: int = 0,
        max_size: int | None = None,
        read_as: Literal["switches", "modes"] | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.sketch = sketch
        self.episode = episode
        self.time = time
        self.mode = mode
        self.seed = seed
        self.max_size = max_size
        self.read_as = read_as
        self.time_limit = time_limit
        self.threads = threads

    def fit(self, X: Any, y: Any, episodes: Any = None) -> PolicyClassifier:
        """Learns from the frames X and their actions y, of which some may be missing.

        `episodes` names each row's episode. The columns of an array are called x0, x1 and so on.
        """
        check_consistent_length(X, y)
        y = column_or_1d(np.asarray(y), warn=True)
        known = ~pd.isna(y)
        labels = y[known] if y.dtype != object else pd.Series(y[known]).infer_objects().to_numpy()
        check_classification_targets(labels)
        self.classes_, places = np.unique(labels, return_inverse=True)
        codes = np.full(len(y), -1)
        codes[known] = places
        names = [str(value) for value in self.classes_]
        if self.sketch is None:
            names = told_apart(names)

        frame = as_frame(X)
        self.n_features_in_ = frame.shape[1]
        self._columns = frame.columns
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        label = unused("action", frame)
        frame[label] = pd.Categorical.from_codes(codes, names)
        data = [frame.iloc[rows] for rows in self._parts(frame, episodes)]
        if self.sketch is None:
            self.sketch_ = init(data, label=label, episode=self.episode, time=self.time)
        else:
            self.sketch_ = Sketch(self.sketch) if isinstance(self.sketch, str) else self.sketch
        self.policy_ = self.sketch_.synthesize(
            data,
            label=label,
            seed=self.seed,
            max_size=self.max_size,
            read_as=self.read_as,
            time_limit=self.time_limit,
            threads=self.threads,
            progress=False,
        )
        self._actions = _core.actions_of(self.policy_._program, names)
        return self

    def predict_proba(self, X: Any, episodes: Any = None) -> Any:
        """Each frame's probability of each of `classes_`."""
        check_is_fitted(self, "policy_")
        frame = as_frame(X)
        if not isinstance(X, pd.DataFrame):
            if frame.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            frame.columns = self._columns
        parts = self._parts(frame, episodes)
        decided = self.policy_.run([frame.iloc[rows] for rows in parts], self.mode)
        p = np.empty((len(frame), len(self.classes_)))
        order = np.concatenate([np.arange(len(frame))[rows] for rows in parts])
        p[order] = decided[[f"p_{self.policy_.actions[at]}" for at in self._actions]]
        # A sketch may have actions that y has not.
        p = p + np.finfo(float).tiny
        return p / p.sum(axis=1, keepdims=True)

    def predict(self, X: Any, episodes: Any = None) -> Any:
        """Each frame's likeliest class."""
        likeliest = self.predict_proba(X, episodes).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None, episodes: Any = None) -> float:
        """The share of the frames on which `predict` gives y."""
        return float(accuracy_score(y, self.predict(X, episodes), sample_weight=sample_weight))

    def _parts(self, frame: pd.DataFrame, episodes: Any) -> list[Any]:
        """The rows of each episode that the sketch itself does not tell apart."""
        if episodes is not None:
            check_consistent_length(frame, episodes)
            keys = [column_or_1d(np.asarray(episodes))]
        elif self.sketch is not None and self.episode is not None:
            keys = self.episode if isinstance(self.episode, list) else [self.episode]
        else:
            return [slice(None)]
        groups = frame.groupby(keys, sort=False, observed=True).indices
        if sum(map(len, groups.values())) < len(frame):
            raise ValueError("the episode of some rows is missing")
        return sorted(groups.values(), key=lambda rows: int(rows[0]))
