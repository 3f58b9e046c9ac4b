//! JUnit XML: a suite for each program, and a test for each case.

use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{evidence, phrases};
use crate::results::{CaseResult, Report, Run, Standing};
use crate::text;
use crate::verdict::Verdict;

const FAILURE: &str = "failure";
const ERROR: &str = "error";
const SKIPPED: &str = "skipped";

struct Test {
    name: String,
    time: Duration,
    trouble: Option<Trouble>,
}

struct Trouble {
    element: &'static str,
    kind: String,
    message: String,
    details: String,
}

impl Trouble {
    fn new(verdict: Verdict, message: &str, details: String) -> Trouble {
        let element = if verdict == Verdict::Fail { ERROR } else { FAILURE };
        let message = text::printable(&format!("{}: {message}", verdict.code()));
        Trouble { element, kind: verdict.code(), message, details }
    }
}

fn test_of_case(run: &Run, case: &CaseResult) -> Test {
    let trouble = || {
        let mut details = String::new();
        for block in case.evidence.iter().flat_map(|evidence| evidence::blocks(evidence)) {
            details += &format!("{}:\n", block.label);
            details.extend(block.rows.iter().map(|row| format!("  {}\n", row.to_text())));
        }
        Trouble::new(
            case.verdict,
            &case.message,
            format!("{details}rerun: {}", phrases::rerun(run, case)),
        )
    };
    let trouble = match case.verdict {
        _ if run.is_amiss(case) => Some(trouble()),
        Verdict::Unchecked => Some(Trouble { element: SKIPPED, ..trouble() }),
        _ => None,
    };
    Test { name: text::printable(&case.name), time: case.cpu, trouble }
}

fn tests_of(run: &Run) -> Vec<Test> {
    let mut tests: Vec<Test> = run.cases.iter().map(|case| test_of_case(run, case)).collect();
    // Such as a compile error, or a wrong solution that passed.
    if run.standing() != Standing::AsExpected && !run.cases.iter().any(|case| run.is_amiss(case)) {
        let details = text::printable_lines(run.why_it_never_ran().unwrap_or_default());
        let trouble = Some(Trouble::new(run.verdict(), &phrases::tally(run), details));
        tests.push(Test { name: "(whole program)".into(), time: Duration::ZERO, trouble });
    }
    tests
}

fn totals<'a>(tests: impl Iterator<Item = &'a Test> + Clone) -> Vec<(&'static str, String)> {
    let troubles = || tests.clone().flat_map(|test| &test.trouble);
    let count =
        |element| troubles().filter(|trouble| trouble.element == element).count().to_string();
    let time = seconds(tests.clone().map(|test| test.time).sum());
    vec![
        ("tests", tests.clone().count().to_string()),
        ("failures", count(FAILURE)),
        ("errors", count(ERROR)),
        ("time", time),
        (SKIPPED, count(SKIPPED)),
    ]
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

pub fn write(report: &Report, to: &mut dyn Write) -> io::Result<()> {
    let suite = |run: &Run| {
        (format!("{}: {}", text::printable(&run.problem), phrases::program(run)), tests_of(run))
    };
    let mut suites: Vec<_> = report.runs.iter().map(suite).collect();
    let has_own_fault = report.runs.iter().any(|run| run.standing() == Standing::Undecided);
    if !report.complete || (report.standing() == Standing::Undecided && !has_own_fault) {
        let trouble =
            Some(Trouble::new(Verdict::Fail, &phrases::conclusion(report), String::new()));
        suites.push((
            "harness".into(),
            vec![Test { name: "(whole run)".into(), time: Duration::ZERO, trouble }],
        ));
    }

    let mut xml = Writer::new_with_indent(to, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let mut all = totals(suites.iter().flat_map(|(_, tests)| tests));
    // Jenkins's schema has this count only on a suite.
    all.retain(|(name, _)| *name != SKIPPED);
    let root = xml.create_element("testsuites").with_attribute(("name", "harness"));
    let root = root.with_attributes(all.iter().map(|(name, value)| (*name, value.as_str())));
    root.write_inner_content(|xml| {
        suites.iter().try_for_each(|(name, tests)| write_suite(xml, name, tests))
    })
    .map(drop)
}

fn write_suite(xml: &mut Writer<&mut dyn Write>, name: &str, tests: &[Test]) -> io::Result<()> {
    let write_test = |xml: &mut Writer<_>, test: &Test| {
        let attributes =
            [("name", test.name.as_str()), ("classname", name), ("time", &seconds(test.time))];
        let element = xml.create_element("testcase").with_attributes(attributes);
        let Some(trouble) = &test.trouble else { return element.write_empty().map(drop) };
        let inner = |xml: &mut Writer<_>| {
            let kind = Some(("type", trouble.kind.as_str())).filter(|_| trouble.element != SKIPPED);
            let element = xml
                .create_element(trouble.element)
                .with_attribute(("message", trouble.message.as_str()));
            element
                .with_attributes(kind)
                .write_text_content(BytesText::new(&trouble.details))
                .map(drop)
        };
        element.write_inner_content(inner).map(drop)
    };
    let totals = totals(tests.iter());
    let suite = xml.create_element("testsuite").with_attribute(("name", name));
    let suite = suite.with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str())));
    suite
        .write_inner_content(|xml| tests.iter().try_for_each(|test| write_test(xml, test)))
        .map(drop)
}
