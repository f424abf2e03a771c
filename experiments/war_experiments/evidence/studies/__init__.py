"""Studies: each answers one question, with its data, its plots and a few sentences."""

from war_experiments.evidence.studies.calibration import study_calibration
from war_experiments.evidence.studies.edges import study_edges
from war_experiments.evidence.studies.luck import study_luck
from war_experiments.evidence.studies.lucky_seed import study_lucky_seed
from war_experiments.evidence.studies.study import Study

__all__ = ["Study", "study_calibration", "study_edges", "study_luck", "study_lucky_seed"]
