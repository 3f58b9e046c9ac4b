//! Parses `constraints`, and gives each to the field or the loop at which it can be checked.

use super::expression::{self, Expression, Operator};
use super::model::{Count, Domain, Graph, Kind, Property, Quality, Relation, Rule, VariableId};
use super::tokens::Tokens;
use super::{Description, Mistake, Place};

const MOST_LINES: usize = 500;
/// On one side of a comparison.
const MOST_LISTED: usize = 64;
const EXAMPLES: &str = "`1 <= n <= 100`, `s of a-z`, `x in 1 2 5`, `distinct a` or `tree u v`";

pub fn parse(constraints: &str, description: &mut Description) -> Result<(), Mistake> {
    let lines = constraints.lines().map(str::trim).enumerate();
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        let place = Place::Constraints(number);
        if number >= MOST_LINES {
            return Err(place.mistake(format!("there may be up to {MOST_LINES} lines of them")));
        }
        Parser { description, place }.line(line).map_err(|message| place.mistake(message))?;
    }
    Ok(())
}

struct Parser<'a> {
    description: &'a mut Description,
    place: Place,
}

struct Listed {
    expression: Expression,
    subscripts: Vec<String>,
}

fn quality(word: &str) -> Option<Quality> {
    let (ordered, graph) =
        (|is_falling, is_strict| Quality::Ordered { is_falling, is_strict }, Graph::default());
    Some(match word.to_lowercase().as_str() {
        "distinct" => Quality::Distinct,
        "permutation" => Quality::Permutation,
        "sorted" | "non-decreasing" => ordered(false, false),
        "increasing" => ordered(false, true),
        "non-increasing" => ordered(true, false),
        "decreasing" => ordered(true, true),
        "simple" => Quality::Graph(Graph { is_simple: true, ..graph }),
        "connected" => Quality::Graph(Graph { is_connected: true, ..graph }),
        "acyclic" => Quality::Graph(Graph { is_acyclic: true, ..graph }),
        "tree" => Quality::Graph(Graph { is_tree: true, is_connected: true, ..graph }),
        _ => return None,
    })
}

impl Parser<'_> {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let words = Vec::from_iter(line.split_whitespace());
        let after = |count: usize| {
            words[..count].iter().fold(line, |rest, word| rest[word.len()..].trim_start())
        };
        let verb = words.iter().position(|word| ["of", "in", "has"].contains(word));
        let qualities = Vec::from_iter(words.iter().map_while(|word| quality(word)));
        if !qualities.is_empty() && !line.contains(['<', '>', '=']) {
            let is_overall = words.last() == Some(&"overall");
            let names = words[qualities.len()..words.len() - usize::from(is_overall)].join(" ");
            let mut tokens = Tokens::of(&names);
            while {
                let variables = self.names(&mut tokens)?;
                qualities
                    .iter()
                    .try_for_each(|&quality| self.property(quality, &variables, is_overall))?;
                tokens.skip(",")
            } {}
            tokens.expect("")
        } else if words[0] == "prime" {
            self.restrict(after(1), |kind| (kind == Kind::Integer).then_some(Domain::Primes))
        } else if let Some(verb) =
            verb.filter(|&verb| verb > 0 && !["sum", "count"].contains(&words[verb - 1]))
        {
            self.predicate(&words[..verb].join(" "), words[verb], after(verb + 1))
        } else {
            self.chain(without_quantifier(line))
        }
    }

    fn names(&self, tokens: &mut Tokens) -> Result<Vec<VariableId>, String> {
        let mut variables = vec![expression::variable(tokens, self.description)?];
        while tokens.is_at_a_name() {
            variables.push(expression::variable(tokens, self.description)?);
        }
        match variables.iter().any(|&id| self.description.variables[id].kind == Kind::Derived) {
            true => Err("`i` is not in the input".into()),
            false => Ok(variables),
        }
    }

    fn subjects(&self, names: &str) -> Result<Vec<VariableId>, String> {
        let mut tokens = Tokens::of(&names.replace(", ", " "));
        let mut variables = self.names(&mut tokens)?;
        while tokens.skip(",") {
            variables.extend(self.names(&mut tokens)?);
        }
        tokens.expect("").map(|()| variables)
    }

    fn predicate(&mut self, names: &str, verb: &str, rest: &str) -> Result<(), String> {
        match (verb, rest.strip_prefix("one ")) {
            ("of", _) => {
                let letters = letters(rest)?;
                let suits =
                    |kind| kind == Kind::Text || (kind == Kind::Word && !letters.contains(&b' '));
                self.restrict(names, |kind| suits(kind).then(|| Domain::Letters(letters.clone())))
            }
            ("in", _) => {
                let words = rest
                    .trim_start_matches('{')
                    .trim_end_matches('}')
                    .split([' ', ','])
                    .filter(|word| !word.is_empty());
                let choices = Vec::from_iter(words.map(|word| word.trim_matches('"').to_owned()));
                let is_integer = |word: &String| {
                    word.parse::<i64>().is_ok_and(|number| number.to_string() == *word)
                };
                let suits = |kind| {
                    kind == Kind::Word || (kind == Kind::Integer && choices.iter().all(is_integer))
                };
                let has_some = !choices.is_empty() && !choices.contains(&String::new());
                self.restrict(names, |kind| {
                    (has_some && suits(kind)).then(|| Domain::Choices(choices.clone()))
                })
            }
            (_, Some(wanted)) => {
                let (letters, variables) = (letters(wanted)?, self.subjects(names)?);
                let mut pairs =
                    variables.iter().flat_map(|id| letters.iter().map(move |&letter| (id, letter)));
                pairs.try_for_each(|(&id, letter)| {
                    self.property(Quality::HasOne(letter), &[id], false)
                })
            }
            _ => Err("write it like `row has one S`".into()),
        }
    }

    fn restrict(
        &mut self,
        names: &str,
        domain: impl Fn(Kind) -> Option<Domain>,
    ) -> Result<(), String> {
        for id in self.subjects(names)? {
            let variable = &mut self.description.variables[id];
            let name = &variable.name;
            let domain = domain(variable.kind).ok_or(format!("this does not suit {name}: for letters, write {name}:word or {name}:text in `input`"))?;
            if variable.domain.replace((domain, self.place)).is_some() {
                return Err(format!("an earlier line says what {name} may be: keep one"));
            }
        }
        Ok(())
    }

    fn property(
        &mut self,
        quality: Quality,
        variables: &[VariableId],
        is_overall: bool,
    ) -> Result<(), String> {
        let description = &mut *self.description;
        let fields = Vec::from_iter(variables.iter().flat_map(|&id| description.fields_of(id)));
        let all_are = |test: fn(Kind) -> bool| {
            variables.iter().all(|&id| test(description.variables[id].kind))
        };
        let (fits, form) = match quality {
            Quality::Distinct => (true, ""),
            Quality::HasOne(_) => (all_are(Kind::is_words), "words"),
            Quality::Graph(_) => (
                variables.len() == 2
                    && variables[0] != variables[1]
                    && all_are(|kind| kind == Kind::Integer),
                "two integers, as in `tree u v`",
            ),
            Quality::Permutation => (
                variables.len() == 1 && all_are(|kind| kind == Kind::Integer),
                "one integer, or several with commas between",
            ),
            Quality::Ordered { .. } => (
                variables.len() == 1 && !all_are(Kind::is_words),
                "one number, or several with commas between",
            ),
        };
        if !fits {
            return Err(format!("this is for {form}"));
        }
        let first = &description.fields[fields[0]];
        let is_one_row =
            fields.iter().all(|&field| description.fields[field].within == first.within);
        let mut within = first.within.filter(|_| is_one_row).ok_or(
            "this is for names that are repeated together; two single values differ by `a != b`",
        )?;
        let is_in_a_form = fields.iter().any(|&field| description.fields[field].is_in_a_form);
        if is_in_a_form && (quality != Quality::Distinct || variables.len() > 1) {
            return Err("in a `one of`, only `distinct` with one name can be said".into());
        }
        if is_overall {
            let outer = description.loops[within].within.filter(|&outer| {
                let is_known = |id: &VariableId| description.loops[outer].known.contains(id);
                matches!(&description.loops[within].count, Count::Of(width) if width.variables().iter().all(is_known))
            });
            within = outer
                .filter(|_| !matches!(quality, Quality::Graph(_)))
                .ok_or("`overall` is for the values of a matrix whose rows have one length")?;
        }
        variables.iter().for_each(|&id| description.variables[id].is_tracked = true);
        let properties = &mut description.loops[within].properties;
        let same_graph =
            properties.iter_mut().filter(|other| other.fields == fields).find_map(|other| {
                if let (Quality::Graph(known), Quality::Graph(more)) = (&mut other.quality, quality)
                {
                    Some((known, more))
                } else {
                    None
                }
            });
        match same_graph {
            Some((known, more)) => {
                known.is_simple |= more.is_simple;
                known.is_connected |= more.is_connected;
                known.is_acyclic |= more.is_acyclic;
                known.is_tree |= more.is_tree;
            }
            None => properties.push(Property { quality, fields, place: self.place }),
        }
        Ok(())
    }

    /// Lists of expressions, with comparisons between them.
    fn chain(&mut self, line: &str) -> Result<(), String> {
        let signs = ["<=", "<", ">=", ">", "=", "!="];
        let mut tokens = Tokens::of(line);
        if !(0..line.len()).map(|skipped| tokens.ahead(skipped)).any(|token| signs.contains(&token))
        {
            return Err(format!("this is no constraint: write it like {EXAMPLES}"));
        }
        let mut lefts = self.list(&mut tokens)?;
        while signs.contains(&tokens.peek()) {
            let (sign, mut rights) = (tokens.take(), self.list(&mut tokens)?);
            let next_chain = if signs.contains(&tokens.peek()) {
                self.split_off(&lefts, &mut rights)?
            } else {
                None
            };
            for (one, other) in
                lefts.iter().flat_map(|left| rights.iter().map(move |right| (left, right)))
            {
                let mut subscripts = one.subscripts.iter().chain(&other.subscripts);
                if subscripts
                    .next()
                    .is_some_and(|first| subscripts.any(|subscript| subscript != first))
                {
                    return Err(expression::EACH_ALIKE.into());
                }
                let (left, right) = (&one.expression, &other.expression);
                match sign.as_str() {
                    "<=" => self.rule(left, Relation::AtMost, right),
                    "<" => self.rule(left, Relation::Below, right),
                    ">=" => self.rule(right, Relation::AtMost, left),
                    ">" => self.rule(right, Relation::Below, left),
                    "=" => self
                        .rule(left, Relation::AtMost, right)
                        .and_then(|()| self.rule(right, Relation::AtMost, left)),
                    _ => self.rule(left, Relation::Differs, right),
                }?;
            }
            lefts = next_chain.map_or(rights, |start| vec![start]);
        }
        tokens.expect("")
    }

    fn list(&mut self, tokens: &mut Tokens) -> Result<Vec<Listed>, String> {
        let mut list = Vec::new();
        while list.is_empty() || (list.len() < MOST_LISTED && tokens.skip(",")) {
            let expression = expression::parse(tokens, self.description)?;
            list.push(Listed { expression, subscripts: std::mem::take(&mut tokens.subscripts) });
        }
        Ok(list)
    }

    /// A comma between two comparisons may part two constraints, as in `n <= 9, 1 <= m`. Then this
    /// takes the start of the second from the list.
    fn split_off(
        &self,
        before: &[Listed],
        list: &mut Vec<Listed>,
    ) -> Result<Option<Listed>, String> {
        let is_number = |listed: &Listed| matches!(listed.expression, Expression::Constant(_));
        let loop_of = |listed: &Listed| {
            let fields = listed
                .expression
                .variables()
                .into_iter()
                .flat_map(|id| self.description.fields_of(id));
            fields.map(|field| self.description.fields[field].within).max()
        };
        match &list[..] {
            [_] => Ok(None),
            [_, _] if list.iter().any(is_number) => Ok(list.pop()),
            _ if !list.iter().any(is_number)
                && (before.iter().all(is_number)
                    || list.iter().all(|listed| loop_of(listed) == loop_of(&list[0]))) =>
            {
                Ok(None)
            }
            _ => Err("this may be one constraint or two: give each a line of its own".into()),
        }
    }

    fn rule(
        &mut self,
        left: &Expression,
        relation: Relation,
        right: &Expression,
    ) -> Result<(), String> {
        if let Expression::Binary(Operator::Distance, sides) = left
            && relation != Relation::Differs
        {
            self.rule(&sides[0], relation, right)?;
            return self.rule(
                &Expression::whole(0).with(Operator::Minus, right.clone()),
                relation,
                &sides[0],
            );
        }
        let rule = Rule { left: left.clone(), relation, right: right.clone(), place: self.place };
        let (variables, description) = (rule.variables(), &mut *self.description);
        if variables.is_empty() {
            return if rule.holds(&[]) {
                Ok(())
            } else {
                Err("two of its numbers are the wrong way round".into())
            };
        }
        let mut is_placed = false;
        for field in description.fields.iter_mut().filter(|field| field.completes(&variables)) {
            field.add(rule.clone(), true);
            is_placed = true;
        }
        for repeat in &mut description.loops {
            let is_known = |id| repeat.sums.contains(id) || repeat.known.contains(id);
            if variables.iter().any(|id| repeat.sums.contains(id)) && variables.iter().all(is_known)
            {
                repeat.closing.push(rule.clone());
                is_placed = true;
            }
        }
        let names =
            Vec::from_iter(variables.iter().map(|&id| description.variables[id].name.as_str()));
        if is_placed {
            Ok(())
        } else {
            Err(format!(
                "{} cannot be compared here: a repeated value is known only within its own row",
                names.join(" and ")
            ))
        }
    }
}

/// A statement's `(1 ≤ i ≤ N)` adds nothing.
fn without_quantifier(line: &str) -> &str {
    let last = line.strip_suffix(')').and_then(|line| line.rsplit_once('('));
    let is_quantifier = |(_, inside): &(&str, &str)| {
        let tokens = Tokens::of(inside);
        ["0", "1", "2"].contains(&tokens.peek())
            && tokens.ahead(1) == "<="
            && ["i", "j"].contains(&tokens.ahead(2))
    };
    last.filter(is_quantifier).map_or(line, |(start, _)| start)
}

/// As in `a-z 0-9 _`. Only within double quotes are spaces, commas and quotes letters too.
fn letters(written: &str) -> Result<Vec<u8>, String> {
    let quoted = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let inside = ["[]", "{}"]
        .iter()
        .find_map(|pair| written.strip_prefix(&pair[..1])?.strip_suffix(&pair[1..]));
    let bare =
        inside.filter(|inside| !inside.is_empty()).unwrap_or(written).split([' ', ',', '\'', '"']);
    let bare = Vec::from_iter(bare.filter(|word| !["and", "or"].contains(word))).join(" ");
    let (mut rest, mut letters) = (quoted.unwrap_or(&bare).as_bytes(), Vec::new());
    while let [first, more @ ..] = rest {
        rest = match more {
            [b'-', last, more @ ..]
                if first.is_ascii_alphanumeric()
                    && last.is_ascii_alphanumeric()
                    && first < last =>
            {
                letters.extend(*first..=*last);
                more
            }
            _ => {
                letters.extend((*first != b' ' || quoted.is_some()).then_some(*first));
                more
            }
        };
    }
    letters.sort_unstable();
    let is_plain = letters.is_sorted_by(|a, b| a < b)
        && letters.iter().any(u8::is_ascii_graphic)
        && letters.iter().all(|letter| (b' '..=b'~').contains(letter));
    if is_plain {
        Ok(letters)
    } else {
        Err("list the letters themselves, each once and in ASCII, as in `s of a-z 0-9`".into())
    }
}
