"""Picks the deciding line and names the class. Only `training` imports scikit-learn."""

from wintriage.classifier.model import Model, load_model, save_model
from wintriage.classifier.prediction import Prediction, predict
from wintriage.classifier.reports import Candidate, Report, build_report

__all__ = [
    "Candidate",
    "Model",
    "Prediction",
    "Report",
    "build_report",
    "load_model",
    "predict",
    "save_model",
]
