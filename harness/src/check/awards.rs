//! How each protocol's programs give less than full marks.

use crate::config::Problem;
use crate::verdict::{Award, Points, Ruling, Verdict};

pub const KATTIS_SCORE_FILE: &str = "score.txt";
pub const KATTIS_SHARE_FILE: &str = "score_multiplier.txt";

/// An error says what is wrong with the score.
pub type Awarded = Result<Option<Award>, String>;

fn points(text: &str) -> Result<Award, String> {
    text.parse().map(Award::Points)
}

fn share(text: &str) -> Result<Award, String> {
    match text.parse()? {
        Points(share) if share <= 1.0 => Ok(Award::Share(share)),
        more => Err(format!("{more} cannot be a share: it must be from 0 to 1")),
    }
}

/// `quitp` exits with 7. `_pc` exits with its number, so only its words tell it from a verdict.
pub fn of_testlib(code: i32, stderr: &str) -> Awarded {
    let after = |start| stderr.lines().rev().find_map(|line| line.strip_prefix(start));
    if let Some(rest) = after("partially correct (") {
        return points(rest.split(')').next().unwrap_or_default()).map(Some);
    }
    let number = || after("points ")?.split_whitespace().next();
    (code == 7)
        .then(|| points(number().ok_or("exit code 7 needs `points N` on stderr")?))
        .transpose()
}

/// From what is in the two files, where they were written.
pub fn of_kattis(is_accepted: bool, score: Option<&str>, multiplier: Option<&str>) -> Awarded {
    match (score.map(str::trim), multiplier.map(str::trim)) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => {
            Err(format!("it wrote both {KATTIS_SCORE_FILE} and {KATTIS_SHARE_FILE}"))
        }
        _ if !is_accepted => Err("it scored an output that it rejected".into()),
        (Some(score), _) => points(score).map(Some),
        (_, Some(multiplier)) => share(multiplier).map(Some),
    }
}

pub fn of_cms(printed: &str) -> Awarded {
    share(printed.lines().next().unwrap_or_default().trim()).map(Some)
}

/// The last line like `Score = 123`, and the lines before it, which say what is wrong.
pub fn of_atcoder(said: &str) -> (Awarded, &str) {
    let mut starts = said.rmatch_indices("Score = ").map(|(start, _)| said.split_at(start));
    match starts.find(|(before, _)| before.is_empty() || before.ends_with('\n')) {
        Some((before, line)) => {
            (points(line.split_whitespace().nth(2).unwrap_or_default()).map(Some), before)
        }
        None => (Err(format!("there is no line `Score = N` in {:?}", said.trim())), ""),
    }
}

/// Turns points into a share if the problem says what they are out of.
pub fn scaled(award: Award, problem: &Problem) -> Result<Award, String> {
    match (award, problem.settings.checker_scale) {
        (Award::Points(points), Some(scale)) if points.exceeds(scale) => {
            Err(format!("{points} points are more than the `checker-scale` of {scale}"))
        }
        (Award::Points(points), Some(scale)) => Ok(Award::Share((points.0 / scale.0).min(1.0))),
        (award, _) => Ok(award),
    }
}

/// For the protocols in which the score is all that is said.
pub fn ruling_for(award: Award, message: String) -> Ruling {
    let verdict = match award {
        Award::Points(Points::NONE) | Award::Share(0.0) => {
            let reason = if message.is_empty() { "it got no points".into() } else { message };
            return Ruling::new(Verdict::WrongAnswer, reason);
        }
        Award::Share(..1.0) => Verdict::Partial,
        Award::Share(_) | Award::Points(_) => Verdict::Accepted,
    };
    Ruling { verdict, message, award: Some(award) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_protocol_has_its_way_to_give_a_score() {
        let points = |number| Ok(Some(Award::Points(Points(number))));
        assert_eq!(of_testlib(7, "log\npoints 2.5 so so\n"), points(2.5));
        assert_eq!(of_testlib(1, "partially correct (1) one"), points(1.0));
        assert_eq!(of_testlib(1, "points are not on a line"), Ok(None));
        assert_eq!(of_kattis(true, Some("1e1\r\n"), None), points(10.0));
        assert_eq!(of_kattis(true, None, Some("0.5")), Ok(Some(Award::Share(0.5))));
        assert_eq!(of_atcoder("Score = 1\nno Score = 2\n"), (points(1.0), ""));
        assert_eq!(of_atcoder("too far\nScore = 0"), (points(0.0), "too far\n"));
        assert_eq!(of_cms("1.0\nmore"), Ok(Some(Award::Share(1.0))));
    }

    #[test]
    fn a_malformed_or_impossible_score_is_refused() {
        for awarded in [
            of_testlib(7, ""),
            of_testlib(7, "points -1"),
            of_testlib(7, "points nan"),
            of_testlib(5, "partially correct (five)"),
            of_kattis(true, Some("1 2"), None),
            of_kattis(true, Some("1"), Some("1")),
            of_kattis(true, None, Some("1.01")),
            of_kattis(false, Some("0"), None),
            of_cms(""),
            of_atcoder("Usage: vis <input> <output>").0,
            of_cms("inf"),
        ] {
            assert!(awarded.is_err(), "{awarded:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_score_that_is_printed_is_read_back(score in 0.0..1e12f64) {
            prop_assert_eq!(of_testlib(7, &format!("points {score} ok")), Ok(Some(Award::Points(Points(score)))));
        }
    }
}
