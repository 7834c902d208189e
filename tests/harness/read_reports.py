"""Reads a SARIF and a JUnit report with libraries that know the formats, and prints what they saw."""

import json
import sys
from pathlib import Path

from junitparser import JUnitXml
from sarif_pydantic import Sarif

sarif_file, junit_file = sys.argv[1:]
(run,) = Sarif.model_validate_json(Path(sarif_file).read_text()).runs
declared = {rule.id for rule in run.tool.driver.rules}
assert all(result.rule_id in declared and result.message.text for result in run.results)
places = [(result.rule_id, result.locations[0].physical_location) for result in run.results]
junit = JUnitXml.fromfile(junit_file)
junit.update_statistics()
summary = {
    "sarif": [[rule, place.artifact_location.uri, place.region.start_line] for rule, place in places],
    "junit": {"tests": junit.tests, "failures": junit.failures, "errors": junit.errors},
}
print(json.dumps(summary))
