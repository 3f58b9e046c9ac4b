//! What a problem's address and title say of which problem it is, and of its place in a contest.

use crate::workflows::scaffold::slug;

/// An address, without what differs between two visits to one page.
struct Address<'a> {
    host: String,
    path: Vec<&'a str>,
    query: Vec<&'a str>,
}

impl<'a> Address<'a> {
    fn parse(url: &'a str) -> Address<'a> {
        let url = url.split_once("://").map_or(url, |(_, rest)| rest);
        let mut parts = url.split(['?', '&', '#']);
        let mut path = parts.next().unwrap_or_default().split('/').filter(|part| !part.is_empty());
        let host = path.next().unwrap_or_default().to_lowercase();
        let query = parts.filter(|part| !part.starts_with("locale=") && !part.starts_with("lang="));
        Address {
            host: host.trim_start_matches("www.").into(),
            path: path.collect(),
            query: query.collect(),
        }
    }

    fn is_at(&self, judge: &str) -> bool {
        self.host.split('.').any(|label| label == judge)
    }

    /// The part of the path after the last of `words`.
    fn after(&self, words: &[&str]) -> Option<&'a str> {
        self.path.array_windows().rfind(|[word, _]| words.contains(word)).map(|&[_, next]| next)
    }

    fn contest(&self) -> Option<&'a str> {
        let in_archive =
            || self.after(&["problem", "gymProblem"]).filter(|_| self.is_at("codeforces"));
        self.after(&["contest", "contests", "gym"]).or_else(in_archive)
    }
}

/// The same for each of a problem's addresses: in its contest, in the archive, and on a mirror.
pub fn identity(url: &str, title: &str) -> String {
    let address = Address::parse(url);
    let by_judge = match address.contest().zip(letter_in(title)) {
        Some((contest, letter)) if address.is_at("codeforces") => {
            Some(format!("codeforces {contest} {letter}"))
        }
        _ => [
            ("atcoder", "tasks"),
            ("kattis", "problems"),
            ("codechef", "problems"),
            ("codechef", "problems-old"),
        ]
        .into_iter()
        .filter(|(judge, _)| address.is_at(judge))
        .find_map(|(judge, word)| Some(format!("{judge} {}", address.after(&[word])?))),
    };
    // One page may hold a whole contest.
    by_judge.unwrap_or_else(|| {
        format!("{} {:?} {:?} {title}", address.host, address.path, address.query)
    })
}

/// A short name, such as `abc096` or `codeforces-118`.
pub fn contest(url: &str, group: &str) -> String {
    let (judge, title) = group.split_once(" - ").unwrap_or((group, group));
    match Address::parse(url).contest().filter(|id| id.len() <= 24) {
        Some(id) if id.contains(char::is_alphabetic) => slug(id),
        Some(number) => slug(&format!("{judge} {number}")),
        None => slug(title),
    }
}

/// From a title such as "A. Sum", "Problem B2 - Sum" or "3: Sum", in lower case.
pub fn letter_in(title: &str) -> Option<String> {
    let title = title.trim().trim_start_matches("Problem ");
    let (letter, rest) =
        title.split_at(title.find(|symbol: char| !symbol.is_ascii_alphanumeric())?);
    let word = letter.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
    let is_marked = [". ", ":", " - "].iter().any(|mark| rest.starts_with(mark));
    (is_marked && (1..=3).contains(&letter.len()) && (word.len() <= 1 || word == "Ex"))
        .then(|| letter.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_addresses_of_one_problem_agree_and_those_of_two_do_not() {
        let problems: [&[(&str, &str)]; 7] = [
            &[
                ("https://codeforces.com/contest/118/problem/A", "A. String Task"),
                ("https://codeforces.com/problemset/problem/118/A?locale=ru", "A. Упражнение"),
                ("http://m1.codeforces.com/contest/118/problems", "A. String Task"),
            ],
            &[("https://codeforces.com/contest/118/problems", "B. Present")],
            &[("https://codeforces.com/problemset/problem/119/A", "A. String Task")],
            &[
                ("https://open.kattis.com/contests/x/problems/ads", "Problem C - Ads"),
                ("https://open.kattis.com/problems/ads", "Ads"),
            ],
            &[
                ("https://atcoder.jp/contests/arc070/tasks/arc070_a", "C - Go Home"),
                ("https://atcoder.jp/contests/abc056/tasks/arc070_a?lang=en", "C - Go Home"),
            ],
            &[
                ("http://www.usaco.org/i?cpid=1", "Cows"),
                ("https://usaco.org/i?cpid=1&lang=fr", "Cows"),
            ],
            &[("https://usaco.org/i?cpid=2", "Cows")],
        ];
        let all = problems.iter().enumerate().flat_map(|(number, addresses)| {
            addresses.iter().map(move |(url, title)| (number, identity(url, title)))
        });
        for one in all.clone() {
            for other in all.clone() {
                assert_eq!(one.0 == other.0, one.1 == other.1, "{one:?} {other:?}");
            }
        }
    }

    #[test]
    fn a_letter_is_only_what_is_marked_as_one() {
        let titles =
            ["A. x", "Problem B2 - x", "3:x", "Ex - x", "A+B", "Mr. X", "A Cat", "3.14", ". "];
        let letters = titles.map(|title| letter_in(title).unwrap_or_default());
        assert_eq!(letters, ["a", "b2", "3", "ex", "", "", "", "", ""]);
    }
}
