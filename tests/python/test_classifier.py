"""PolicyClassifier among scikit-learn's tools."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pilot


@pytest.fixture
def switch():
    """Above 0.8 it turns on, below 0.2 off, and each trip starts off: no row tells its own class."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"trip": np.arange(800) // 100, "x": random.random(800), "z": random.random(800)}
    )
    X.loc[::100, "x"] = 0.5
    marks = pd.Series(np.select([X["x"] > 0.8, X["x"] < 0.2], [1, 0], np.nan))
    return X, marks.groupby(X["trip"]).ffill().fillna(0).astype(int)


@pytest.mark.parametrize(
    "classes",
    [(0, 1), (10, -3), (False, True), (2.0, 1.0), ("no gaze", "1"), ("NA", "if"), ("a", "A")],
)
def test_any_classes_come_back(switch, classes):
    X, y = switch
    y = np.array(classes)[y]
    model = pilot.PolicyClassifier(episode="trip").fit(X, y)
    assert model.classes_.tolist() == sorted(classes)
    assert model.predict(X).dtype == y.dtype
    assert model.score(X, y) > 0.98
    assert np.allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.filterwarnings("ignore:the rules do no better")
def test_clone_pipeline_and_cross_validation(switch):
    X, y = switch
    model = pilot.PolicyClassifier(episode="trip", seed=4)
    assert is_classifier(model)
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, X, y, groups=X["trip"], cv=GroupKFold(2)).min() > 0.95
    scale = make_column_transformer((StandardScaler(), ["x", "z"]))
    pipeline = make_pipeline(scale, pilot.PolicyClassifier())
    assert cross_val_score(pipeline, X, y, cv=2).min() > 0.9
    search = GridSearchCV(model, {"max_size": [0, 2]}, cv=2, error_score="raise").fit(X, y)
    assert search.best_params_ == {"max_size": 2}
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def test_episodes_may_be_interleaved_and_a_sketch_given(switch):
    X, y = switch
    order = np.argsort(np.arange(800) % 100, kind="stable")
    cells, trips, y = (
        X[["x", "z"]].to_numpy()[order],
        X["trip"].to_numpy()[order],
        y.to_numpy()[order],
    )
    model = pilot.PolicyClassifier().fit(cells, y, episodes=trips)
    assert model.score(cells, y, episodes=trips) > 0.98 > model.score(cells, y)
    sketch = "actions ON = 1, OFF = 0\nstart OFF\ninput x\nrule OFF -> ON when x > ?\nrule ON -> OFF when x < ?\n"
    given = pilot.PolicyClassifier(sketch, episode="trip").fit(X.iloc[order], y)
    assert given.score(X.iloc[order], y) > 0.98


def test_some_labels_may_be_missing(switch):
    X, y = switch
    model = pilot.PolicyClassifier(episode="trip").fit(X, y.astype("Int64").mask(y.index % 7 == 3))
    assert model.score(X, y) > 0.95


def test_wrong_calls(switch):
    X, y = switch
    with pytest.raises(NotFittedError):
        pilot.PolicyClassifier().predict(X)
    with pytest.raises(ValueError, match="inconsistent"):
        pilot.PolicyClassifier().fit(X, y[1:])
    with pytest.raises(ValueError, match="continuous"):
        pilot.PolicyClassifier().fit(X, X["z"])
    with pytest.raises(ValueError, match="expecting 3"):
        pilot.PolicyClassifier().fit(X.to_numpy(), y).predict(np.ones((4, 2)))


def test_pilot_itself_needs_no_scikit_learn():
    code = "import sys; from pilot import *; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
