//! Parses `input`.

use super::expression::{self, Expression, Operator};
use super::model::{
    Count, Field, FieldId, INDEX, Item, Kind, Loop, LoopId, Relation, Rule, Rules, Until,
    VariableId,
};
use super::tokens::Tokens;
use super::{Description, Mistake, Place};

const DEEPEST: usize = 16;
const MOST_FIELDS: usize = 256;
const MOST_PLACES: u32 = 18;

struct Line<'a> {
    place: Place,
    indentation: usize,
    text: &'a str,
}

struct Parser<'a> {
    description: &'a mut Description,
    place: Place,
    known: Vec<VariableId>,
    /// The open loops, each with how many variables were known outside it.
    loops: Vec<(LoopId, usize)>,
    /// For each open `one of`, the first variable that is its own.
    forms: Vec<VariableId>,
}

pub fn parse(input: &str, description: &mut Description) -> Result<Vec<Item>, Mistake> {
    let line = |(number, text): (usize, &'_ str)| {
        (Place::Input(number), text.len() - text.trim_start().len())
    };
    let lines = input.trim_end().lines().enumerate().map(|numbered| {
        let (place, indentation) = line(numbered);
        Line { place, indentation, text: numbered.1.trim() }
    });
    let lines = Vec::from_iter(
        lines.filter(|line| !line.text.starts_with('#')).skip_while(|line| line.text.is_empty()),
    );
    for name in ["i", "rows left", "shares evenly", "the room"] {
        description.add_variable(name, Kind::Derived);
    }
    let mut parser = Parser {
        description,
        place: Place::Input(0),
        known: Vec::new(),
        loops: Vec::new(),
        forms: Vec::new(),
    };
    parser.block(&lines).map_err(|message| parser.place.mistake(message))
}

/// Each line that is not indented under another, with those that are under it.
fn statements<'a>(
    mut lines: &'a [Line<'a>],
) -> impl Iterator<Item = (&'a Line<'a>, &'a [Line<'a>])> {
    std::iter::from_fn(move || {
        let (first, rest) = lines.split_first()?;
        let under = rest
            .iter()
            .take_while(|line| line.text.is_empty() || line.indentation > first.indentation);
        let length = under
            .enumerate()
            .filter(|(_, line)| !line.text.is_empty())
            .last()
            .map_or(0, |(last, _)| last + 1);
        let (under, after) = rest.split_at(if first.text.is_empty() { 0 } else { length });
        lines = after;
        Some((first, under))
    })
}

impl Parser<'_> {
    fn block(&mut self, lines: &[Line]) -> Result<Vec<Item>, String> {
        if lines.is_empty() {
            return Err("there is nothing to read here: it needs a line such as `n`, indented if it is repeated".into());
        }
        let mut items = Vec::new();
        for (line, under) in statements(lines) {
            self.place = line.place;
            items.extend(self.statement(line.text, under)?);
        }
        Ok(items)
    }

    fn statement(&mut self, text: &str, under: &[Line]) -> Result<Vec<Item>, String> {
        if self.loops.len() + self.forms.len() > DEEPEST {
            return Err(format!("it is more than {DEEPEST} levels deep"));
        }
        let (heading, rest) = text
            .split_once(':')
            .map_or((text, None), |(heading, rest)| (heading, Some(rest.trim())));
        let words = Vec::from_iter(heading.split_whitespace());
        let is = |place: usize, word: &str| {
            words.get(place).is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        match rest {
            None if is(0, "repeat") || (is(0, "one") && is(1, "of")) => {
                Err("a colon must follow it, as in `repeat n: a b`".into())
            }
            Some(rest) if is(0, "repeat") => {
                let (count, first) = match &words[1..] {
                    [_, sentinel @ ..] if is(1, "until") && !sentinel.is_empty() => {
                        let line =
                            sentinel.iter().map(|word| word.trim_matches('"').to_owned()).collect();
                        self.open(if sentinel == ["end"] {
                            Until::EndOfFile
                        } else {
                            Until::Line(line)
                        })?
                    }
                    _ => self.extent(&mut Tokens::of(&words[1..].join(" ")), "")?,
                };
                let body = |parser: &mut Self| {
                    if rest.is_empty() {
                        parser.block(under)
                    } else {
                        parser.statement(rest, under)
                    }
                };
                Ok(vec![self.repeat(count, first, body)?])
            }
            Some("") if words.len() == 2 && is(0, "one") && is(1, "of") => {
                Ok(vec![self.one_of(under)?])
            }
            _ => {
                let items = self.line(text)?;
                let Some(stray) = under.iter().find(|line| !line.text.is_empty()) else {
                    return Ok(items);
                };
                self.place = stray.place;
                Err("only the lines under `repeat …:` and `one of:` are indented".into())
            }
        }
    }

    fn one_of(&mut self, lines: &[Line]) -> Result<Item, String> {
        let (mut forms, mut words) = (Vec::new(), Vec::new());
        self.forms.push(self.description.variables.len());
        for (line, under) in statements(lines).filter(|(line, _)| !line.text.is_empty()) {
            let (word, rest) = line.text.split_once(char::is_whitespace).unwrap_or((line.text, ""));
            let (word, known) = (word.trim_matches('"'), self.known.len());
            self.place = line.place;
            if word.is_empty() || words.contains(&word) {
                return Err("each form must start with a word of its own".into());
            }
            let mut form = vec![Item::Literal(word.into())];
            form.extend(self.line(rest)?);
            form.extend(if under.is_empty() { Vec::new() } else { self.block(under)? });
            self.known.truncate(known);
            forms.push(form);
            words.push(word);
        }
        self.forms.pop();
        if forms.is_empty() {
            Err("its forms go on indented lines below it".into())
        } else {
            Ok(Item::OneOf(forms))
        }
    }

    fn repeat(
        &mut self,
        count: Count,
        first: Expression,
        body: impl FnOnce(&mut Self) -> Result<Vec<Item>, String>,
    ) -> Result<Item, String> {
        let (id, outside, within) =
            (self.description.loops.len(), self.known.len(), self.loops.last().map(|open| open.0));
        let (place, known) = (self.place, self.known.clone());
        let (sums, closing, properties) = Default::default();
        self.description.loops.push(Loop {
            count,
            first,
            body: Vec::new(),
            place,
            within,
            known,
            sums,
            closing,
            properties,
        });
        self.loops.push((id, outside));
        self.known.push(INDEX);
        self.description.loops[id].body = body(self)?;
        self.loops.pop();
        self.known.truncate(outside);
        Ok(Item::Loop(id))
    }

    fn open(&mut self, until: Until) -> Result<(Count, Expression), String> {
        let variable = self.description.add_variable("the count", Kind::Derived);
        self.description.variables[variable].is_size = true;
        let field = self.field(variable)?;
        // It is known only after its loop.
        self.known.pop();
        Ok((Count::Open(field, until), Expression::whole(1)))
    }

    /// `n`, or `2..n`.
    fn extent(&mut self, tokens: &mut Tokens, end: &str) -> Result<(Count, Expression), String> {
        let (mut first, mut count) = (Expression::whole(1), self.length(tokens)?);
        if tokens.skip("..") {
            first = count;
            count = self.length(tokens)?.with(Operator::Minus, first.clone().plus(-1));
        }
        tokens.expect(end).map(|()| (Count::Of(count), first))
    }

    fn length(&mut self, tokens: &mut Tokens) -> Result<Expression, String> {
        let length = expression::parse(tokens, self.description)?;
        for id in length.variables() {
            let variable = &mut self.description.variables[id];
            if !self.known.contains(&id) || matches!(variable.kind, Kind::Decimal(_)) {
                return Err(format!(
                    "{} is not one integer here, so it cannot be a length",
                    variable.name
                ));
            }
            variable.is_size = true;
        }
        Ok(length)
    }

    fn line(&mut self, text: &str) -> Result<Vec<Item>, String> {
        if text.contains("...") || text.contains('…') || text.contains("\\ldots") {
            return Err("write an array as `a[n]`, and lines as `repeat n: a`".into());
        }
        let mut items = Vec::new();
        for piece in pieces(text) {
            let is_open = |item: &Item| match item {
                Item::Field(field) => self.description.variable_of(*field).kind == Kind::Text,
                Item::Loop(id) => matches!(self.description.loops[*id].count, Count::Open(..)),
                _ => false,
            };
            if items.last().is_some_and(is_open) {
                return Err("nothing can follow what takes the rest of the line".into());
            }
            items.push(self.piece(piece)?);
        }
        items.push(Item::EndOfLine);
        Ok(items)
    }

    /// `a`, `a[n]:word`, `(x y)[n]`, or a literal.
    fn piece(&mut self, piece: &str) -> Result<Item, String> {
        if !piece.starts_with(|first: char| first.is_alphabetic() || first == '(') {
            let literal = piece.trim_matches('"');
            let is_word = !literal.is_empty()
                && !literal.contains(char::is_whitespace)
                && !piece.starts_with(['[', ':']);
            return if is_word {
                Ok(Item::Literal(literal.into()))
            } else {
                Err(format!("`{piece}` is neither a name nor one word"))
            };
        }
        let Some((names, rest)) = piece.split_once('[') else { return self.scalar(piece) };
        let (extent, kind) = rest.split_once(']').ok_or("a `[` is not closed")?;
        if kind.starts_with('[') {
            return Err("a matrix has a line for each row, as in `repeat n: a[m]`".into());
        }
        let (count, first) = if extent.trim().is_empty() {
            self.open(Until::EndOfLine)?
        } else {
            self.extent(&mut Tokens::of(extent), "")?
        };
        let group = names.strip_prefix('(').and_then(|names| names.strip_suffix(')'));
        let names = group.map_or(vec![names], pieces);
        if names.is_empty() {
            return Err("an array needs a name".into());
        }
        self.repeat(count, first, |parser| {
            names.iter().map(|name| parser.scalar(&format!("{name}{kind}"))).collect()
        })
    }

    fn scalar(&mut self, piece: &str) -> Result<Item, String> {
        let mut tokens = Tokens::of(piece);
        if !tokens.is_at_a_name() {
            return Err(tokens.unexpected("a name"));
        }
        let name = tokens.take();
        let kind = if tokens.skip(":") { tokens.take().to_lowercase() } else { "integer".into() };
        let mut length = None;
        let kind = match (kind.as_str(), tokens.skip("(")) {
            ("integer" | "int", false) => Kind::Integer,
            ("decimal", false) => Kind::Decimal(None),
            ("decimal", true) => {
                let places = tokens.take().parse().ok().filter(|places| *places <= MOST_PLACES);
                tokens.expect(")")?;
                Kind::Decimal(Some(
                    places.ok_or(format!(
                        "a decimal has 0 to {MOST_PLACES} digits after its point"
                    ))?,
                ))
            }
            ("word" | "text", has_length) => {
                if has_length {
                    length = Some(self.length(&mut tokens)?);
                    tokens.expect(")")?;
                }
                if kind == "word" { Kind::Word } else { Kind::Text }
            }
            _ => {
                return Err(format!(
                    "`{piece}` is of no kind: write {name}:word, {name}:word(n), {name}:text or {name}:decimal"
                ));
            }
        };
        tokens.expect("")?;
        let variable = self.variable(&name, kind)?;
        let (field, own) = (self.field(variable)?, Expression::Variable(variable));
        for (left, right) in length.iter().flat_map(|length| [(&own, length), (length, &own)]) {
            let rule = Rule {
                left: left.clone(),
                relation: Relation::AtMost,
                right: right.clone(),
                place: self.place,
            };
            self.description.fields[field].add(rule, true);
        }
        Ok(Item::Field(field))
    }

    /// The forms of a `one of` may share a name.
    fn variable(&mut self, name: &str, kind: Kind) -> Result<VariableId, String> {
        let description = &mut *self.description;
        let Some(id) = description
            .variables
            .iter()
            .rposition(|other| other.name == name)
            .filter(|&id| id != INDEX)
        else {
            let id = description.add_variable(name, kind);
            description.variables[id].is_size = kind.is_words();
            return Ok(id);
        };
        let within = self.loops.last().map(|open| open.0);
        let is_shared = self.forms.first().is_some_and(|first| id >= *first)
            && !self.known.contains(&id)
            && description.variables[id].kind == kind
            && description.fields_of(id).all(|field| description.fields[field].within == within);
        if is_shared {
            Ok(id)
        } else {
            Err(format!("{name} is there twice: give each its own name"))
        }
    }

    fn field(&mut self, variable: VariableId) -> Result<FieldId, String> {
        let fields = &mut self.description.fields;
        if fields.len() == MOST_FIELDS {
            return Err(format!("it has more than {MOST_FIELDS} names"));
        }
        let (within, known_outside) = self
            .loops
            .last()
            .map_or((None, self.known.len()), |&(id, outside)| (Some(id), outside));
        self.known.push(variable);
        fields.push(Field {
            variable,
            place: self.place,
            within,
            known: self.known.clone(),
            known_outside,
            is_in_a_form: !self.forms.is_empty(),
            stated: Rules::default(),
            implied: Rules::default(),
            terms: Vec::new(),
        });
        Ok(fields.len() - 1)
    }
}

/// Splits at each space that is not inside brackets or quotes.
fn pieces(text: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_gap = |symbol: char| {
        is_quoted ^= symbol == '"';
        depth += if is_quoted {
            0
        } else {
            i32::from("([".contains(symbol)) - i32::from(")]".contains(symbol))
        };
        symbol.is_whitespace() && depth <= 0 && !is_quoted
    };
    text.split(is_gap).filter(|piece| !piece.is_empty()).collect()
}
