//! Reads an input by its description, and says where the two first part.
//!
//! Lines must break where the description's do. Further spaces and blank lines are let through.

use super::expression::Number;
use super::model::{
    Count, Domain, FieldId, Item, Kind, Loop, Property, Quality, Until, VariableId,
};
use super::numbers::{decimal, integer, is_prime, key};
use super::reach::Reach;
use super::state::{FAR, State};
use super::tree::{Node, Row};
use super::{Description, Place, properties};
use crate::text;

/// Boxed, since every step returns one.
type Outcome<T = ()> = Result<T, Box<Objection>>;

struct Objection {
    message: String,
    /// The constraint that is broken, if it is not the layout.
    rule: Option<Place>,
}

struct Reader<'a, 'r> {
    description: &'a Description,
    state: State,
    text: &'a [u8],
    at: usize,
    /// Whether anything has been taken from this line.
    is_in_a_line: bool,
    /// For each tracked variable, its keys, and where each stood.
    columns: Vec<(Vec<i128>, Vec<usize>)>,
    /// Bounds the rows that take no text.
    idle_rows_left: usize,
    reach: Option<&'a mut Reach<'r>>,
}

impl Description {
    /// Why the input is not valid, if it is not.
    pub fn objection_to(&self, input: &[u8]) -> Option<String> {
        self.read_into(input, None, None).err().map(|objection| objection.message)
    }

    pub(super) fn broken_by(&self, input: &[u8]) -> Option<Place> {
        self.read_into(input, None, None)
            .err()
            .map(|objection| objection.rule.unwrap_or(Place::Input(0)))
    }

    pub(super) fn read(&self, input: &[u8]) -> Option<Row> {
        let mut row = Row::new();
        self.read_into(input, Some(&mut row), None).ok().map(|()| row)
    }

    /// An input that is not valid counts as far as it is.
    pub(super) fn read_with(&self, input: &[u8], reach: &mut Reach) {
        _ = self.read_into(input, None, Some(reach));
    }

    fn read_into(&self, text: &[u8], row: Option<&mut Row>, reach: Option<&mut Reach>) -> Outcome {
        let columns = vec![Default::default(); self.variables.len()];
        let mut reader = Reader {
            description: self,
            state: State::new(self),
            text,
            at: 0,
            is_in_a_line: false,
            columns,
            idle_rows_left: 10_000_000,
            reach,
        };
        reader.items(&self.items, row)?;
        match reader.token() {
            [] => Ok(()),
            more => Err(reader.complaint(format!(
                "the input should have ended, and goes on with {}",
                shown(more)
            ))),
        }
    }
}

fn shown(token: &[u8]) -> String {
    format!("\"{}\"", text::shortened(&text::from_bytes(&token[..token.len().min(200)]), 40))
}

impl<'a> Reader<'a, '_> {
    fn items(&mut self, items: &[Item], mut row: Option<&mut Row>) -> Outcome {
        for item in items {
            match item {
                Item::Field(id) => self.field(*id, row.as_deref_mut())?,
                Item::Literal(word) => match self.token() {
                    token if token == word.as_bytes() => {}
                    token => return Err(self.unexpected(&format!("\"{word}\""), token)),
                },
                Item::EndOfLine => self.end_line()?,
                Item::Loop(id) => {
                    let mut rows = Vec::new();
                    self.repeat(&self.description.loops[*id], row.is_some().then_some(&mut rows))?;
                    row.iter_mut()
                        .for_each(|row| row.push(Node::Rows(*id, std::mem::take(&mut rows))));
                }
                Item::OneOf(forms) => {
                    let first_words = forms.iter().map(|form| {
                        if let Item::Literal(word) = &form[0] { word.as_str() } else { "" }
                    });
                    let (token, mut inner) = (self.token(), Row::new());
                    let Some(form) = first_words.clone().position(|word| word.as_bytes() == token)
                    else {
                        return Err(
                            self.unexpected(&Vec::from_iter(first_words).join(" or "), token)
                        );
                    };
                    self.items(&forms[form][1..], row.is_some().then_some(&mut inner))?;
                    row.iter_mut()
                        .for_each(|row| row.push(Node::Form(form, std::mem::take(&mut inner))));
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, repeat: &Loop, mut rows: Option<&mut Vec<Row>>) -> Outcome {
        let wanted = match &repeat.count {
            Count::Of(count) => count.value(&self.state.values).floor(),
            Count::Open(..) => FAR,
        };
        if wanted < 0 {
            return Err(self.complaint(format!(
                "`{}` cannot have {wanted} values",
                self.description.text_at(repeat.place)
            )));
        }
        let start_of = |property| {
            Vec::from_iter(
                self.variables_of(property).into_iter().map(|id| self.columns[id].0.len()),
            )
        };
        let starts = Vec::from_iter(repeat.properties.iter().map(start_of));
        let (outside, mut count) = (self.state.enter(repeat), 0);
        while (count as i128) < wanted
            && !matches!(&repeat.count, Count::Open(_, until) if self.has_reached(until))
        {
            let (start, mut row) = (self.at, Row::new());
            self.state.start_row(&outside, count);
            self.items(&repeat.body, rows.is_some().then_some(&mut row))?;
            rows.iter_mut().for_each(|rows| rows.push(std::mem::take(&mut row)));
            count += 1;
            if self.at == start {
                self.idle_rows_left = self
                    .idle_rows_left
                    .checked_sub(1)
                    .ok_or_else(|| self.complaint("it has too many empty rows".into()))?;
            }
        }
        self.state.leave(outside);
        if let Count::Open(field, _) = repeat.count {
            self.accept(field, Number::Whole(count as i128), b"")?;
        }
        if let Some(rule) = repeat.closing.iter().find(|rule| !rule.holds(&self.state.values)) {
            let total = rule
                .variables()
                .into_iter()
                .find(|id| repeat.sums.contains(id))
                .unwrap_or_default();
            return Err(
                self.broken(format!("the sum is {}", self.state.values[total].real()), rule.place)
            );
        }
        if let Some(reach) = &mut self.reach {
            reach.see_sums(&repeat.closing, &self.state.values);
        }
        repeat
            .properties
            .iter()
            .zip(starts)
            .try_for_each(|(property, start)| self.check(property, &start))
    }

    fn has_reached(&mut self, until: &Until) -> bool {
        let (start, was_in_a_line) = (self.at, self.is_in_a_line);
        let has_reached = match until {
            Until::EndOfLine => self.is_at_end_of_line(),
            Until::EndOfFile => self.token().is_empty(),
            Until::Line(words)
                if words.iter().all(|word| self.token() == word.as_bytes())
                    && self.end_line().is_ok() =>
            {
                return true;
            }
            Until::Line(_) => false,
        };
        (self.at, self.is_in_a_line) = (start, was_in_a_line);
        has_reached
    }

    fn variables_of(&self, property: &Property) -> Vec<VariableId> {
        let mut variables = Vec::from_iter(
            property.fields.iter().map(|&field| self.description.fields[field].variable),
        );
        variables.dedup();
        variables
    }

    /// `starts` has how long each of its columns was when its loop began.
    fn check(&self, property: &Property, starts: &[usize]) -> Outcome {
        let (description, variables) = (self.description, self.variables_of(property));
        let parts = variables
            .iter()
            .zip(starts)
            .map(|(&id, &start)| (&self.columns[id].0[start..], &self.columns[id].1[start..]));
        let (columns, all_places): (Vec<_>, Vec<_>) = parts.unzip();
        let places = all_places[0];
        if let Quality::HasOne(letter) = property.quality {
            let is_text = description.variables[variables[0]].kind == Kind::Text;
            let count: usize = places
                .iter()
                .map(|&start| memchr::memchr_iter(letter, self.token_at(start, is_text)).count())
                .sum();
            return if count == 1 {
                Ok(())
            } else {
                Err(self
                    .broken(format!("{} is there {count} times", letter as char), property.place))
            };
        }
        let labels = self.state.labels(description, &property.fields, places.len() + 1);
        properties::check(property.quality, &columns, labels).map_err(|(row, fault)| {
            let Some(row) = row else { return self.broken(fault, property.place) };
            let value = |(&id, places): (&VariableId, &&[usize])| {
                format!(
                    "{} = {}",
                    description.variables[id].name,
                    text::shortened(&text::from_bytes(self.token_at(places[row], false)), 40)
                )
            };
            let values = Vec::from_iter(variables.iter().zip(&all_places).map(value)).join(", ");
            self.broken_at(places[row] + 1, format!("{values} {fault}"), property.place)
        })
    }

    #[inline]
    fn field(&mut self, id: FieldId, row: Option<&mut Row>) -> Outcome {
        let description = self.description;
        let (variable, field) = (description.variable_of(id), &description.fields[id]);
        let may_be_empty = variable.kind.is_words() && {
            let range = self.state.range(description, id);
            self.state.narrowed(description, id, range, &field.stated.tests).low == 0
        };
        let mut token = if may_be_empty && self.is_at_end_of_line() { &[] } else { self.token() };
        let start = self.at - token.len();
        if variable.kind == Kind::Text && !token.is_empty() {
            token = self.token_at(start, true);
            self.at = start + token.len();
        }
        let value = match variable.kind {
            Kind::Integer | Kind::Derived => integer(token).map(Number::Whole),
            Kind::Decimal(places) => {
                let written = token.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
                decimal(token)
                    .filter(|_| places.is_none_or(|places| written <= places as usize))
                    .map(Number::Real)
            }
            Kind::Word | Kind::Text => {
                let letters = token.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
                (may_be_empty || letters > 0).then_some(Number::Whole(letters as i128))
            }
        };
        let Some(value) = value else {
            return Err(self.unexpected(&self.wanted(id, token), token));
        };
        self.accept(id, value, token)?;
        if variable.is_tracked {
            let (keys, places) = &mut self.columns[field.variable];
            keys.push(key(variable.kind, value, token));
            places.push(start);
        }
        if let Some(row) = row {
            let is_plain = variable.kind == Kind::Integer && value.floor().abs() < FAR;
            row.push(if is_plain {
                Node::Integer(id, value.floor())
            } else {
                Node::Written(id, token.into())
            });
        }
        Ok(())
    }

    #[inline]
    fn accept(&mut self, id: FieldId, value: Number, token: &[u8]) -> Outcome {
        let (field, variable) = (&self.description.fields[id], self.description.variable_of(id));
        self.state.values[field.variable] = value;
        let is_in_range = matches!(value, Number::Whole(whole) if self.state.range(self.description, id).contains(whole));
        let unsure = if is_in_range { &[] } else { &field.stated.bounds[..] };
        if let Some(rule) =
            unsure.iter().chain(&field.stated.tests).find(|rule| !rule.holds(&self.state.values))
        {
            let fact = match variable.kind {
                Kind::Word | Kind::Text => {
                    format!("the length of {} is {}", variable.name, value.floor())
                }
                Kind::Derived => format!("{} is {}", variable.name, value.floor()),
                _ => format!("{} is {}", variable.name, shown(token).trim_matches('"')),
            };
            let others = rule.variables().into_iter().filter(|&other| other != field.variable);
            let others = others.map(|other| {
                format!(
                    " and {} is {}",
                    self.description.variables[other].name,
                    self.state.values[other].real()
                )
            });
            return Err(self.broken(fact + &others.take(1).collect::<String>(), rule.place));
        }
        if let Some((domain, place)) = &variable.domain {
            let is_within = match domain {
                Domain::Letters(letters) => {
                    token.iter().all(|letter| letters.binary_search(letter).is_ok())
                }
                Domain::Choices(choices) => choices.iter().any(|choice| choice.as_bytes() == token),
                Domain::Primes => is_prime(value.floor()),
            };
            if !is_within {
                return Err(self.broken(format!("{} is {}", variable.name, shown(token)), *place));
            }
        }
        if let Some(reach) = &mut self.reach {
            reach.see_field(id, &self.state.values);
        }
        self.state.settle(field);
        Ok(())
    }

    fn is_at_end_of_line(&mut self) -> bool {
        while self
            .text
            .get(self.at)
            .is_some_and(|&byte| byte != b'\n' && byte.is_ascii_whitespace())
        {
            self.at += 1;
        }
        self.text.get(self.at).is_none_or(|&byte| byte == b'\n')
    }

    /// A line with nothing in it may have been left out.
    fn end_line(&mut self) -> Outcome {
        if self.is_at_end_of_line() {
            self.at = self.text.len().min(self.at + 1);
        } else if self.is_in_a_line {
            let token = self.token();
            return Err(self.unexpected("the end of the line", token));
        }
        self.is_in_a_line = false;
        Ok(())
    }

    /// Empty at the end of a line that has begun, or of the text.
    #[inline]
    fn token(&mut self) -> &'a [u8] {
        while self.is_at_end_of_line() && !self.is_in_a_line && self.at < self.text.len() {
            self.at += 1;
        }
        let token = self.token_at(self.at, false);
        self.at += token.len();
        self.is_in_a_line |= !token.is_empty();
        token
    }

    #[inline]
    fn token_at(&self, start: usize, is_text: bool) -> &'a [u8] {
        let rest = &self.text[start..];
        let end = if is_text {
            memchr::memchr(b'\n', rest)
        } else {
            rest.iter().position(u8::is_ascii_whitespace)
        };
        rest[..end.unwrap_or(rest.len())].trim_ascii_end()
    }

    fn wanted(&self, id: FieldId, found: &[u8]) -> String {
        let variable = self.description.variable_of(id);
        match variable.kind {
            Kind::Decimal(Some(places)) => {
                format!("the decimal {}, with up to {places} digits after its point", variable.name)
            }
            Kind::Decimal(None) => format!("the decimal {}", variable.name),
            Kind::Word | Kind::Text => variable.name.clone(),
            _ if found.first().is_some_and(u8::is_ascii_alphabetic) => {
                format!("the integer {0} (a word is {0}:word)", variable.name)
            }
            _ => format!("the integer {}", variable.name),
        }
    }

    /// The line of the last thing before `end`.
    fn line_at(&self, end: usize) -> usize {
        1 + memchr::memchr_iter(b'\n', self.text[..end.min(self.text.len())].trim_ascii_end())
            .count()
    }

    #[cold]
    fn complaint(&self, message: String) -> Box<Objection> {
        Box::new(Objection {
            message: format!("line {}: {message}", self.line_at(self.at)),
            rule: None,
        })
    }

    #[cold]
    fn unexpected(&self, wanted: &str, token: &[u8]) -> Box<Objection> {
        let found = match token {
            [] if self.text[self.at..].trim_ascii().is_empty() => "the end of the input".into(),
            [] => "the end of the line".into(),
            token => shown(token),
        };
        self.complaint(format!("expected {wanted}, and found {found}"))
    }

    #[cold]
    fn broken(&self, fact: String, rule: Place) -> Box<Objection> {
        self.broken_at(self.at, fact, rule)
    }

    fn broken_at(&self, end: usize, fact: String, rule: Place) -> Box<Objection> {
        let message = format!(
            "line {}: {fact}, which breaks `{}`",
            self.line_at(end),
            self.description.text_at(rule)
        );
        Box::new(Objection { message, rule: Some(rule) })
    }
}
