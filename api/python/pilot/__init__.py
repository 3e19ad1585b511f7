"""Learns readable probabilistic policies from demonstrations.

sketch = pilot.init(frame, label="action")
policy = sketch.synthesize(frame, seed=0)
print(policy)
policy.run(frame)
policy.evaluate(frame)
"""

from typing import TYPE_CHECKING

from pilot._call import Progress
from pilot._core import __version__
from pilot._data import Data
from pilot._errors import Diagnostic, Error, Warning
from pilot._programs import Policy, Program, Sketch, check, init
from pilot._results import Picture, Report, Result

# Without PolicyClassifier, so that `import *` needs no scikit-learn.
__all__ = [
    "Data",
    "Diagnostic",
    "Error",
    "Picture",
    "Policy",
    "Program",
    "Progress",
    "Report",
    "Result",
    "Sketch",
    "Warning",
    "__version__",
    "check",
    "init",
]

if TYPE_CHECKING:
    from pilot import _classifier

    PolicyClassifier = _classifier.PolicyClassifier
else:

    def __getattr__(name: str) -> type:
        if name != "PolicyClassifier":
            raise AttributeError(f"module 'pilot' has no attribute {name!r}")
        from pilot._classifier import PolicyClassifier

        return PolicyClassifier
