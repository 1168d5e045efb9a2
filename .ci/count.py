"""Prints how many tests passed and how many failed in some JUnit reports. A missing report is one failure."""

import sys
from pathlib import Path
from xml.etree import ElementTree


def main(reports: list[Path]) -> None:
    cases = [case for report in reports if report.exists() for case in ElementTree.parse(report).iter("testcase")]
    outcomes = [{child.tag for child in case} for case in cases]
    failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
    passed = sum(not tags & {"failure", "error", "skipped"} for tags in outcomes)
    print(passed, failed + sum(not report.exists() for report in reports))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
