//! JUnit XML: a suite for each program, and a test for each case.

use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{evidence, phrases};
use crate::results::{CaseResult, Report, Run, Standing};
use crate::text;
use crate::verdict::{Points, Verdict};

const FAILURE: &str = "failure";
const ERROR: &str = "error";
const SKIPPED: &str = "skipped";

struct Test {
    name: String,
    time: Duration,
    score: Option<Points>,
    trouble: Option<Trouble>,
}

struct Suite {
    name: String,
    properties: Vec<(String, Points)>,
    tests: Vec<Test>,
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
        Verdict::Unchecked | Verdict::Skipped => Some(Trouble { element: SKIPPED, ..trouble() }),
        _ => None,
    };
    Test { name: text::printable(&case.name), time: case.cpu, score: case.score, trouble }
}

fn tests_of(run: &Run) -> Vec<Test> {
    let mut tests: Vec<Test> = run.cases.iter().map(|case| test_of_case(run, case)).collect();
    // Such as a compile error, or a wrong solution that passed.
    if run.has_fallen_short() && !run.cases.iter().any(|case| run.is_amiss(case)) {
        let details = text::printable_lines(run.why_it_never_ran().unwrap_or_default());
        let trouble = Some(Trouble::new(run.verdict(), &phrases::tally(run), details));
        tests.push(Test {
            name: "(whole program)".into(),
            time: Duration::ZERO,
            score: None,
            trouble,
        });
    }
    tests
}

fn scores_of(run: &Run) -> Vec<(String, Points)> {
    let own = [("score".into(), run.score), ("max_score".into(), run.max_score)];
    let groups = run
        .groups
        .iter()
        .map(|group| (format!("score.{}", text::printable(&group.name)), group.score));
    own.into_iter().chain(groups).filter_map(|(name, score)| Some((name, score?))).collect()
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
        let name = format!("{}: {}", text::printable(&run.problem), phrases::program(run));
        Suite { name, properties: scores_of(run), tests: tests_of(run) }
    };
    let mut suites: Vec<_> = report.runs.iter().map(suite).collect();
    let test_of = |(fault, number): (&String, usize)| {
        let trouble = Trouble {
            element: FAILURE,
            kind: "cases".into(),
            message: text::printable(fault),
            details: String::new(),
        };
        Test {
            name: format!("error {number}"),
            time: Duration::ZERO,
            score: None,
            trouble: Some(trouble),
        }
    };
    let tests = Vec::from_iter(report.faults.iter().zip(1..).map(test_of));
    suites.extend((!tests.is_empty()).then(|| Suite {
        name: "the cases".into(),
        properties: Vec::new(),
        tests,
    }));
    let has_own_fault = report.runs.iter().any(|run| run.standing() == Standing::Undecided);
    if !report.complete || (report.standing() == Standing::Undecided && !has_own_fault) {
        let trouble =
            Some(Trouble::new(Verdict::Fail, &phrases::conclusion(report), String::new()));
        suites.push(Suite {
            name: "harness".into(),
            properties: Vec::new(),
            tests: vec![Test {
                name: "(whole run)".into(),
                time: Duration::ZERO,
                score: None,
                trouble,
            }],
        });
    }

    let mut xml = Writer::new_with_indent(to, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let mut all = totals(suites.iter().flat_map(|suite| &suite.tests));
    // Jenkins's schema has this count only on a suite.
    all.retain(|(name, _)| *name != SKIPPED);
    let root = xml.create_element("testsuites").with_attribute(("name", "harness"));
    let root = root.with_attributes(all.iter().map(|(name, value)| (*name, value.as_str())));
    root.write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))
        .map(drop)
}

fn write_suite(
    xml: &mut Writer<&mut dyn Write>,
    Suite { name, properties, tests }: &Suite,
) -> io::Result<()> {
    let write_test = |xml: &mut Writer<_>, test: &Test| {
        let attributes = [
            ("name", test.name.as_str()),
            ("classname", name.as_str()),
            ("time", &seconds(test.time)),
        ];
        let element = xml.create_element("testcase").with_attributes(attributes);
        if test.trouble.is_none() && test.score.is_none() {
            return element.write_empty().map(drop);
        }
        let inner = |xml: &mut Writer<_>| {
            write_properties(xml, test.score.map(|score| ("score".into(), score)).as_slice())?;
            let Some(trouble) = &test.trouble else { return Ok(()) };
            let kind = (trouble.element != SKIPPED).then_some(("type", trouble.kind.as_str()));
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
    let suite = xml.create_element("testsuite").with_attribute(("name", name.as_str()));
    let suite = suite.with_attributes(totals.iter().map(|(name, value)| (*name, value.as_str())));
    suite
        .write_inner_content(|xml| {
            write_properties(xml, properties)?;
            tests.iter().try_for_each(|test| write_test(xml, test))
        })
        .map(drop)
}

fn write_properties(xml: &mut Writer<&mut dyn Write>, all: &[(String, Points)]) -> io::Result<()> {
    let write = |xml: &mut Writer<_>, (name, points): &(String, Points)| {
        let attributes = [("name", name.as_str()), ("value", &points.0.to_string())];
        xml.create_element("property").with_attributes(attributes).write_empty().map(drop)
    };
    if all.is_empty() {
        return Ok(());
    }
    let inner = |xml: &mut Writer<_>| all.iter().try_for_each(|property| write(xml, property));
    xml.create_element("properties").write_inner_content(inner).map(drop)
}
