use proptest::prelude::*;

use super::*;

/// Lines are separated by `;`.
fn parse(input: &str, constraints: &str) -> Result<Description, Mistake> {
    Description::parse(&input.replace(';', "\n"), &constraints.replace(';', "\n"))
}

#[track_caller]
fn described(input: &str, constraints: &str) -> Description {
    parse(input, constraints).unwrap_or_else(|mistake| panic!("{input} / {constraints}: {mistake}"))
}

fn numbers_in(text: &[u8]) -> Vec<Vec<i64>> {
    let line = |line: &str| line.split_whitespace().flat_map(str::parse).collect();
    String::from_utf8_lossy(text).lines().map(line).collect()
}

fn shrunk(description: &Description, input: &[u8], fails: impl Fn(&[u8]) -> bool) -> String {
    let mut best = input.to_vec();
    description.shrink(
        input,
        || false,
        |candidates| {
            let mut candidates = candidates
                .inspect(|candidate| assert_eq!(description.objection_to(&candidate.text), None));
            candidates
                .find(|candidate| fails(&candidate.text))
                .inspect(|smaller| best.clone_from(&smaller.text))
        },
    );
    String::from_utf8(best).unwrap()
}

const TESTS_OF_TREES: (&str, &str) = (
    "t;repeat t:;  n;  p[n];  repeat n-1: u v",
    "1 <= t <= 1e4;2 <= n <= 2e5;1 <= u, v <= n;sum n <= 2e5;permutation p;tree u v",
);

const EXAMPLES: &[(&str, &str)] = &[
    TESTS_OF_TREES,
    ("n m;a[n];repeat m: u v w", "2 <= n <= 2e5;0 <= m <= 2e5;1 <= a, w <= 1e9;1 <= u < v <= n"),
    (
        "N M;repeat M: U V",
        "$1 \\le N \\le 2\\times 10^{5}$;0 ≤ M ≤ min(N(N-1)/2, 2×10⁵);1 ≤ U_i, V_i ≤ N (1 ≤ i ≤ M);simple connected U V",
    ),
    ("n m;repeat m: u v", "1 <= n <= 100;0 <= m <= 200 000;0 <= u, v < n;acyclic u v;distinct u v"),
    ("h w;repeat h: row:word(w)", "1 <= h, w;2 <= h * w <= 100,000;row of .#SG;row has one SG"),
    ("h w;repeat h: a[w]", "3 <= h, w <= 8;permutation a overall"),
    ("n;p[2..n];b[n]", "1 <= n <= 1e5;1 <= p[i] < i;|b| <= 1e18;increasing b"),
    ("n;repeat n: k a[k]", "1 <= n <= 50;0 <= k <= n;1 <= a <= n;distinct a;sum k <= 60"),
    ("repeat until 0 0: x y", "0 <= x, y <= 3;x + y > 0;count x <= 100"),
    (
        "repeat until end:;  name:text;  a[]",
        "1 <= |name| <= 9;name of \"ab \";1 <= count a <= 5;0 <= a <= 9;sorted a;1 <= count name <= 30",
    ),
    (
        "n q;repeat q: one of:;  1 l r;  set l x;  ?",
        "1 <= n, q <= 1e5;1 <= l <= r <= n;-5 <= x <= 5;x != 0",
    ),
    (
        "n;repeat n: x:decimal(2) r:decimal s:word",
        "1 <= n <= 99;-1.5 <= x < 1e3;0 < r <= 1;s in yes, no;non-increasing x",
    ),
    (
        "k;a[2^k];(x y)[k];\"end\" p",
        "0 <= k <= 16;a in 0 5 7;1 <= x < y <= 20;2 <= p <= 1e12;prime p;distinct x y",
    ),
    ("n s;a[n]", "1 <= n <= 1000;n <= s <= 1e6;n % 2 = 0;1 <= a <= s;sum a = s"),
    (
        "n w:word;repeat n: t:word",
        "1 <= n <= 500;0 <= |w| <= n;w, t of LR;1 <= |t| <= 20;distinct t;sum |t| <= 9000",
    ),
];

#[test]
fn an_objection_names_the_line_the_value_and_the_constraint() {
    for (example, input, objection) in [
        (0, "1;3;1 2 3;1 2;2 3", None),
        (0, ";1 \r;;3;1  2 3;1 2;2 3;;", None),
        (0, "1;1;1", Some("line 2: n is 1, which breaks `2 <= n <= 2e5`")),
        (
            0,
            "1;3;1 2 2;1 2;2 3",
            Some("line 3: p = 2 has come before, which breaks `permutation p`"),
        ),
        (0, "1;3;1 2 4;1 2;2 3", Some("line 3: p = 4 is not from 1 to 3")),
        (
            0,
            "1;3;1 2 3;1 2;2 1",
            Some("line 5: u = 2, v = 1 closes a cycle, which breaks `tree u v`"),
        ),
        (
            0,
            "1;3;1 2;3;1 2;2 3",
            Some("line 3: expected the integer p, and found the end of the line"),
        ),
        (0, "1;2;1 2 3", Some("line 3: expected the end of the line, and found \"3\"")),
        (0, "1;2;1 2;1 2;7", Some("line 5: the input should have ended")),
        (0, "1;02", Some("expected the integer n, and found \"02\"")),
        (1, "2 1;1 1;2 2 1", Some("line 3: v is 2 and u is 2, which breaks `1 <= u < v <= n`")),
        (2, "4 3;1 2;2 3;3 1", Some("the graph has 2 parts")),
        (2, "3 2;1 2;2 1", Some("line 3: U = 2, V = 1 has come before")),
        (3, "3 3;0 1;1 2;2 0", Some("go round in a cycle")),
        (4, "1 2;SS", Some("G is there 0 times")),
        (4, "1 2;S?", Some("row is \"S?\", which breaks `row of .#SG`")),
        (4, "1 2;S.G", Some("the length of row is 3 and w is 2")),
        (5, "3 3;1 2 3;4 5 6;7 8 1", Some("line 4: a = 1 has come before")),
        (6, "3;1 3;1 2 3", Some("p is 3 and i is 3")),
        (6, "1;;-1000000000000000001", Some("breaks `|b| <= 1e18`")),
        (6, "2;1;5 5", Some("b = 5 is out of order")),
        (7, "2;1 1;2 1 2", None),
        (8, "1 0;0 1", Some("found the end of the input")),
        (10, "3 1;2 1 1", Some("expected 1 or set or ?")),
        (11, "1;0.125 1 no", Some("with up to 2 digits")),
        (12, "0;5;;end 561", Some("breaks `prime p`")),
        (13, "2 5;1 3", Some("the sum is 4, which breaks `sum a = s`")),
        (14, "1;L", None),
    ] {
        let (layout, constraints) = EXAMPLES[example];
        let found =
            described(layout, constraints).objection_to(input.replace(';', "\n").as_bytes());
        let is_right = found
            .as_deref()
            .zip(objection)
            .map_or(found.is_none() == objection.is_none(), |(found, part)| found.contains(part));
        assert!(is_right, "{input}: {found:?}");
    }
}

#[test]
fn a_mistake_is_placed_at_its_line() {
    use Place::{Constraints, Input};
    let deep = format!("n;{}a", "repeat n: ".repeat(30));
    for (input, constraints, place, part) in [
        ("n;a[m]", "", Input(1), "m is not known"),
        ("n;a[n];b[a]", "", Input(2), "cannot be a length"),
        ("n;repeat n;  a", "", Input(1), "a colon"),
        ("n;  a", "", Input(1), "are indented"),
        ("n n", "", Input(0), "twice"),
        ("n;a[n][n]", "", Input(1), "a matrix"),
        ("s:string", "", Input(0), "s:word"),
        (&deep, "", Input(1), "16 levels"),
        ("size", ";1 <= sise", Constraints(1), "did you mean size?"),
        ("n;a[n]", "a[i] < a[i+1]", Constraints(0), "`sorted a`"),
        ("n;a[n];b[n]", "a <= b", Constraints(0), "only within its own row"),
        ("s:word", "s <= 5", Constraints(0), "|s|"),
        ("n;a[n]", "a_i != a_j", Constraints(0), "`distinct a`"),
        ("n;repeat n: a[n]", "a_{i,i} = 0", Constraints(0), "each value alike"),
        ("n;a[n]", "a_1 = 1", Constraints(0), "each value alike"),
        ("n m;repeat n: a b", "1 <= a <= n, b <= m", Constraints(0), "one constraint or two"),
        ("s:word", "s of lowercase", Constraints(0), "the letters themselves"),
        ("a_1 ... a_n", "", Input(0), "`a[n]`"),
        ("n", "n is nice", Constraints(0), "no constraint"),
        ("n m", "distinct n m", Constraints(0), "a != b"),
        ("n", &format!("{}n <= 1", "(".repeat(9000)), Constraints(0), "64 parts"),
        ("n", "5 <= n <= 3", Constraints(0), "no input could be made"),
        ("n;a[n]", "n = 9;1 <= a <= 3;distinct a", Constraints(2), "no input could be made"),
        ("n;a[n]", "n = 1e12", Input(1), "over 256 MiB"),
    ] {
        let mistake = parse(input, constraints)
            .and_then(|description| description.generate(1, 5))
            .unwrap_err();
        assert!(
            mistake.place == place && mistake.message.contains(part),
            "{input} / {constraints}: {mistake:?}"
        );
    }
}

#[test]
fn constraints_mean_what_a_statement_means_by_them() {
    for (constraints, valid, invalid) in [
        ("1 ≤ n ≤ 10, 1 ≤ m ≤ 20", "5 15 a", "11 15 a"),
        ("n ≤ 10, m ≤ 20", "5 15 a", "5 21 a"),
        ("n in {0,1}", "1 1 a", "2 1 a"),
        ("s of 0,1", "1 1 01", "1 1 0,"),
        ("s of [a-c]", "1 1 b", "1 1 ]"),
        ("s of '.' and '#'", "1 1 .#", "1 1 a"),
        ("s of \",'\"", "1 1 ',", "1 1 a"),
    ] {
        let description = described("n m s:word", constraints);
        assert_eq!(
            [valid, invalid].map(|input| description.objection_to(input.as_bytes()).is_none()),
            [true, false],
            "{constraints}"
        );
    }
}

#[test]
fn the_largest_inputs_have_the_standard_worst_cases() {
    let has = |input, constraints, wanted: &str| {
        let description = described(input, constraints);
        description.shapes().iter().any(|shape| {
            description.largest(shape, None).unwrap().text == wanted.replace(';', "\n").as_bytes()
        })
    };
    assert!(has(
        "n q;repeat n-1: u v;repeat q: k a b",
        "1 <= u, v, a, b <= n <= 4;1 <= q, k <= 2;tree u v",
        "4 2;1 2;2 3;3 4;1 1 4;1 1 4;"
    ));
    assert!(has("s:word;t:word", "1 <= |t| <= |s| <= 6;s, t of a-z", "zzzzzz;zzz;"));
}

#[test]
fn a_seed_gives_the_same_input_everywhere() {
    let all = EXAMPLES
        .iter()
        .map(|(input, constraints)| described(input, constraints).generate(7, 4).unwrap());
    insta::assert_snapshot!(
        String::from_utf8(all.collect::<Vec<_>>().join(&b"---\n"[..])).unwrap()
    );
}

#[test]
fn small_inputs_have_the_cases_that_find_bugs() {
    let description = described("n;a[n];repeat n-1: u v", "1 <= n <= 1e5;1 <= a <= 1e9;tree u v");
    let inputs =
        Vec::from_iter((0..300).map(|seed| numbers_in(&description.generate(seed, 8).unwrap())));
    let degrees = |lines: &[Vec<i64>]| {
        (1..=8).map(|vertex| lines[2..].iter().filter(|edge| edge.contains(&vertex)).count()).max()
    };
    type Test<'a> = &'a dyn Fn(&[Vec<i64>]) -> bool;
    let cases: [Test; 6] = [
        &|lines| lines[0] == [1],
        &|lines| lines[1] == [1_000_000_000; 8],
        &|lines| lines[1].len() == 8 && lines[1].is_sorted_by(|a, b| a > b),
        &|lines| lines[1].len() == 8 && lines[1].iter().all(|&value| value <= 2),
        &|lines| lines[0] == [8] && degrees(lines) == Some(2),
        &|lines| lines[0] == [8] && degrees(lines) == Some(7),
    ];
    assert_eq!(cases.map(|case| inputs.iter().any(|lines| case(lines))), [true; 6]);
}

#[test]
fn the_largest_inputs_are_valid_and_reach_their_bounds() {
    for (input, constraints) in EXAMPLES {
        let description = described(input, constraints);
        assert_eq!(description.unbounded(), [""; 0], "{input}");
        for shape in description.shapes() {
            let made = description
                .largest(&shape, Some(300))
                .unwrap_or_else(|mistake| panic!("{input}, {}: {mistake:?}", shape.name));
            assert_eq!(description.objection_to(&made.text), None);
        }
    }
    let sizes = |description: Description| {
        let sizes = |shape: &Shape| {
            Vec::from_iter(
                description.largest(shape, None).unwrap().sizes.into_iter().map(|size| size.1),
            )
        };
        let mut all = Vec::from_iter(description.shapes().iter().map(sizes));
        all.dedup();
        all
    };
    assert_eq!(
        sizes(described("t;repeat t:;  n;  a[n]", "1 <= t <= 50;1 <= n, a <= 900;sum n <= 900")),
        [[1, 900], [50, 18]]
    );
    assert_eq!(
        sizes(described("h w;repeat h: a[w]", "1 <= h, w, a <= 900;h * w <= 900")),
        [[30, 30], [900, 1], [1, 900]]
    );
    assert_eq!(described("n s:word;a[n]", "1 <= n <= 9;|s| <= 9;0 <= a").unbounded(), ["s", "a"]);
}

#[test]
fn one_test_of_many_comes_down_to_a_few_vertices() {
    let description = described(
        "t;repeat t:;  n q;  p[n];  repeat n-1: u v;  repeat q: l r",
        "1 <= t, n, q <= 100;1 <= u, v <= n;1 <= l <= r <= n;permutation p;tree u v",
    );
    // A vertex with three edges, in a test whose permutation has a descent and that asks of a range.
    let fails = |text: &[u8]| {
        let (lines, mut at) = (numbers_in(text), 1);
        (0..lines[0][0]).any(|_| {
            let [size, queries] = [0, 1].map(|place| lines[at][place] as usize);
            let (order, edges, asked) =
                (&lines[at + 1], &lines[at + 2..][..size - 1], &lines[at + 1 + size..][..queries]);
            at += 1 + size + queries;
            let has_a_fork = order
                .iter()
                .any(|vertex| edges.iter().filter(|edge| edge.contains(vertex)).count() >= 3);
            has_a_fork && !order.is_sorted() && asked.iter().any(|range| range[0] < range[1])
        })
    };
    let failing =
        (0..).map(|seed| description.generate(seed, 1000).unwrap()).filter(|input| fails(input));
    for input in failing.take(8) {
        let small = shrunk(&description, &input, fails);
        assert!(small.starts_with("1\n4 1\n"), "{small}");
    }
}

#[test]
fn values_become_small_and_equal_ones_stay_equal() {
    let array = described("n;a[n]", "1 <= n <= 100;1 <= a <= 1e9");
    let has_twins = |text: &[u8]| {
        (1..numbers_in(text)[1].len())
            .any(|at| numbers_in(text)[1][..at].contains(&numbers_in(text)[1][at]))
    };
    assert_eq!(shrunk(&array, b"5\n81 777 30 777 9\n", has_twins), "2\n1 1\n");
    assert_eq!(
        shrunk(&array, b"3\n5 987654 7\n", |text| numbers_in(text)[1]
            .iter()
            .any(|&value| value >= 1234)),
        "1\n1234\n"
    );
    let overflows = |text: &[u8]| numbers_in(text)[1].iter().sum::<i64>() >= 1 << 31;
    assert!(
        shrunk(&array, b"4\n745000000 550000000 778000000 74483648\n", overflows)
            .starts_with("3\n")
    );
    assert_eq!(shrunk(&described("repeat until end: x", "1 <= x"), b"4\n5\n6\n", |_| true), "1\n");
    let grid = described("h w;repeat h: s:word(w)", "1 <= h, w <= 9;s of .#x");
    assert_eq!(
        shrunk(&grid, b"3 4\n.x#.\n#.xx\n....\n", |text| text.windows(2).any(|pair| pair == b"xx")),
        "1 2\nxx\n"
    );
    let parents = described("n;p[2..n]", "1 <= n <= 99;1 <= p < i");
    let is_deep = |text: &[u8]| {
        numbers_in(text)[1]
            .iter()
            .any(|&parent| parent > 1 && numbers_in(text)[1][parent as usize - 2] > 1)
    };
    assert_eq!(shrunk(&parents, b"8\n1 1 1 3 1 5 2\n", is_deep), "4\n1 2 3\n");
}

#[test]
fn usual_layouts_are_guessed_from_samples() {
    for (samples, layout, constraint) in [
        ("3;1 30 5", "n;a[n]", "1 <= a <= 100"),
        ("3 3;1 2 7;2 3 9;1 3 40", "n m;repeat m: x y z", "simple connected x y"),
        (
            "2;3;3 1 2;1 2;1 3;4;1 2 4 3;1 2;3 2;4 1",
            "t;repeat t:;  n;  a[n];  repeat n-1: x y",
            "tree x y",
        ),
        ("3;1 2;2 3|4;1 2;1 3;1 4", "n;repeat n-1: x y", "tree x y"),
        ("3 4;S..#;#.#.;...G", "n m;repeat n: s:word(m)", "s has one G"),
        ("2 5;01101;11100", "n m;repeat n: s:word(m)", "s of 01"),
        ("5 4;1 2 3;2 4;1 1 5;2 1", "n m;repeat m: one of:;  1 x y;  2 z", "1 <= z <= n"),
        ("3;2 10 20;1 30;3 5 6 70", "n;repeat n: k a[k]", "1 <= k <= 100"),
        ("3;2;10 20;0;;3;5 6 70;", "t;repeat t:;  n;  a[n]", "0 <= n <= 100"),
        ("4 7;9 2;100 3;0 0", "repeat until 0 0: n x", "1 <= x <= 100"),
        ("2;0.5 1;-3 2.25|1;1.5 3", "n;repeat n: x:decimal y:decimal", "-100 <= x <= 100"),
        ("-1 1;-2 2|4 5;3 6", "n k;x y", "1 <= k <= 100"),
    ] {
        let samples = samples.replace(';', "\n");
        let (guess, _) =
            guess(&Vec::from_iter(samples.split('|').map(str::as_bytes))).expect(layout);
        assert_eq!(guess.input.trim_end().replace('\n', ";"), layout);
        assert!(guess.constraints.lines().any(|line| line == constraint), "{guess}");
    }
    assert_eq!(guess(&[b"7 8 9\n1\n5 5 5 5 9\n", b"4\n", b"90 2\n3 3 3\n8\n6 1\n"]), None);
}

/// Pieces of the language, in no order that need make sense.
fn jumble(pieces: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(Vec::from_iter(pieces.split('~'))), 0..9)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, ..crate::seeded() })]

    #[test]
    fn what_is_generated_is_valid_and_stays_so_as_it_shrinks(example in prop::sample::select(EXAMPLES), seed: u64, size in 1..12u64) {
        let description = described(example.0, example.1);
        let input = description.generate(seed, size).unwrap_or_else(|mistake| panic!("{example:?}: {mistake:?}"));
        prop_assert_eq!(description.objection_to(&input), None);
        let small = shrunk(&description, &input, |text| xxhash_rust::xxh3::xxh3_64(text).is_multiple_of(3));
        prop_assert!(small.len() <= input.len());
    }

    #[test]
    fn a_guess_accepts_the_inputs_that_it_is_from(example in prop::sample::select(EXAMPLES), seed in 0..1000u64) {
        let description = described(example.0, example.1);
        let inputs = [seed, seed + 1].map(|seed| description.generate(seed, 4).unwrap());
        if let Some((guess, _)) = guess(&[&inputs[0], &inputs[1]]) {
            prop_assert!(inputs.iter().all(|input| guess.objection_to(input).is_none()), "{guess}");
        }
    }

    #[test]
    fn no_text_breaks_the_parser_or_the_generator(
        input in jumble("n ~m ~a[n] ~b[] ~s:word ~x:decimal ~;~;~;  ~repeat n: ~repeat until end: ~one of:~[~(~é~1 "),
        constraints in jumble("n~m~a~|s|~x~i~1~1e99~ <= ~ <= ~ = ~ != ~-~*~^~/~;~sum ~distinct ~tree ~ ~,~(~)"),
    ) {
        if let Ok(description) = parse(&format!("n;{input}").replacen("n ", "k ", 1), &constraints) && let Ok(text) = description.generate(1, 3) {
            prop_assert_eq!(description.objection_to(&text), None);
        }
    }
}
