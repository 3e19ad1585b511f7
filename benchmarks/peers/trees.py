"""trees.py EYE_EVENTS_FOLDER: prints XGBoost's nanoseconds a frame for predicting eye events.

It has 100 rounds on 16 lag and window features, and predicts a whole array on one thread. Making
the features is not timed.
"""

import sys
import timeit
from pathlib import Path

import pandas as pd
import xgboost


def examples(folder: Path) -> pd.DataFrame:
    tables = []
    for path in sorted(folder.glob("*.csv")):
        rows = pd.read_csv(path)
        point = rows[["x_px", "y_px"]].replace(0, float("nan"))
        table = pd.DataFrame({n: point.diff(n).pow(2).sum(axis=1, skipna=False) ** 0.5 for n in (1, 2, 4, 8)})
        step = table[1]
        for n in (2, 5, 10, 20):
            table[f"lag{n}"] = step.shift(n)
            table[f"mean{n}"] = step.rolling(n, min_periods=1).mean()
            table[f"max{n}"] = step.rolling(n, min_periods=1).max()
        table["label"] = rows["label_MN"] - 1
        tables.append(table[table["label"] < 5])
    return pd.concat(tables)


def main() -> None:
    task = Path(sys.argv[1])
    train = examples(task / "train")
    labels = train.pop("label")
    settings = {"objective": "multi:softprob", "num_class": 5, "tree_method": "hist", "nthread": 1}
    model = xgboost.train(settings, xgboost.DMatrix(train.to_numpy(), labels), 100)
    test = examples(task / "test").drop(columns="label").to_numpy("float32")
    seconds = min(timeit.repeat(lambda: model.inplace_predict(test), number=1, repeat=5))
    print(round(seconds / len(test) * 1e9))


if __name__ == "__main__":
    main()
