"""The numeric oracle: what a program must give at each point, and how far a right result may be from that."""

from oracles.numeric.defects import Defect
from oracles.numeric.evaluation import DEFAULT_BUDGET, LARGE_BUDGET, Evaluation, evaluate
from oracles.numeric.profile import ExecutionProfile

__all__ = ["DEFAULT_BUDGET", "LARGE_BUDGET", "Defect", "Evaluation", "ExecutionProfile", "evaluate"]
