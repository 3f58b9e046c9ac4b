<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="harness" tests="26" failures="1" errors="0" time="0.595">
  <testsuite name="halving: solutions/halving/input_validators/even.py (validator)" tests="2" failures="0" errors="0" time="0.058" skipped="0">
    <testcase name="secret/10" classname="halving: solutions/halving/input_validators/even.py (validator)" time="0.030"/>
    <testcase name="secret/9" classname="halving: solutions/halving/input_validators/even.py (validator)" time="0.028"/>
  </testsuite>
  <testsuite name="halving: solutions/halving/submissions/accepted/half.py (reference)" tests="2" failures="0" errors="0" time="0.052" skipped="0">
    <testcase name="secret/10" classname="halving: solutions/halving/submissions/accepted/half.py (reference)" time="0.027"/>
    <testcase name="secret/9" classname="halving: solutions/halving/submissions/accepted/half.py (reference)" time="0.025"/>
  </testsuite>
  <testsuite name="halving: solutions/halving/submissions/accepted/half.py" tests="2" failures="0" errors="0" time="0.052" skipped="0">
    <testcase name="secret/10" classname="halving: solutions/halving/submissions/accepted/half.py" time="0.024"/>
    <testcase name="secret/9" classname="halving: solutions/halving/submissions/accepted/half.py" time="0.028"/>
  </testsuite>
  <testsuite name="halving: solutions/halving/submissions/wrong_answer/five.py" tests="2" failures="0" errors="0" time="0.051" skipped="0">
    <testcase name="secret/10" classname="halving: solutions/halving/submissions/wrong_answer/five.py" time="0.024"/>
    <testcase name="secret/9" classname="halving: solutions/halving/submissions/wrong_answer/five.py" time="0.027"/>
  </testsuite>
  <testsuite name="thirds: solutions/small.py (validator)" tests="3" failures="1" errors="0" time="0.074" skipped="0">
    <testcase name="case-1" classname="thirds: solutions/small.py (validator)" time="0.024"/>
    <testcase name="group/made" classname="thirds: solutions/small.py (validator)" time="0.026"/>
    <testcase name="invalid" classname="thirds: solutions/small.py (validator)" time="0.024">
      <failure message="WA: exit code 1: AssertionError" type="WA">input:
  10
rerun: harness verify thirds --case invalid</failure>
    </testcase>
  </testsuite>
  <testsuite name="thirds: solutions/thirds_rounded.py (reference)" tests="3" failures="0" errors="0" time="0.074" skipped="0">
    <testcase name="case-1" classname="thirds: solutions/thirds_rounded.py (reference)" time="0.024"/>
    <testcase name="group/made" classname="thirds: solutions/thirds_rounded.py (reference)" time="0.026"/>
    <testcase name="invalid" classname="thirds: solutions/thirds_rounded.py (reference)" time="0.024"/>
  </testsuite>
  <testsuite name="thirds: solutions/thirds.py" tests="3" failures="0" errors="0" time="0.077" skipped="0">
    <testcase name="case-1" classname="thirds: solutions/thirds.py" time="0.026"/>
    <testcase name="group/made" classname="thirds: solutions/thirds.py" time="0.024"/>
    <testcase name="invalid" classname="thirds: solutions/thirds.py" time="0.027"/>
  </testsuite>
  <testsuite name="thirds: solutions/thirds_floor.py" tests="3" failures="0" errors="0" time="0.076" skipped="0">
    <testcase name="case-1" classname="thirds: solutions/thirds_floor.py" time="0.024"/>
    <testcase name="group/made" classname="thirds: solutions/thirds_floor.py" time="0.028"/>
    <testcase name="invalid" classname="thirds: solutions/thirds_floor.py" time="0.024"/>
  </testsuite>
  <testsuite name="thirds: solutions/thirds.sh" tests="3" failures="0" errors="0" time="0.002" skipped="0">
    <testcase name="case-1" classname="thirds: solutions/thirds.sh" time="0.001"/>
    <testcase name="group/made" classname="thirds: solutions/thirds.sh" time="0.001"/>
    <testcase name="invalid" classname="thirds: solutions/thirds.sh" time="0.001"/>
  </testsuite>
  <testsuite name="thirds: solutions/crashes.py" tests="3" failures="0" errors="0" time="0.079" skipped="0">
    <testcase name="case-1" classname="thirds: solutions/crashes.py" time="0.028"/>
    <testcase name="group/made" classname="thirds: solutions/crashes.py" time="0.024"/>
    <testcase name="invalid" classname="thirds: solutions/crashes.py" time="0.027"/>
  </testsuite>
  <testsuite name="thirds: solutions/broken.py" tests="0" failures="0" errors="0" time="0.000" skipped="0">
  </testsuite>
</testsuites>
