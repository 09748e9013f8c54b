"""For the authors of plugins: a project to start from, and checks against enumeration."""

from rankplat.authoring.checks import CHECKS, check_plugin
from rankplat.authoring.report import Outcome, Report
from rankplat.authoring.scaffold import new_plugin

__all__ = ["CHECKS", "Outcome", "Report", "check_plugin", "new_plugin"]
