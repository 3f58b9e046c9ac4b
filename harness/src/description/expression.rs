//! Arithmetic in lengths and bounds.

use std::cmp::Ordering;

use super::Description;
use super::model::{Count, INDEX, Kind, VariableId};
use super::tokens::Tokens;
use crate::text;

/// In one expression. It also bounds their depth.
const MOST_OPERANDS: usize = 64;

pub const EACH_ALIKE: &str = "a constraint is about each value alike, and not one value or two of them: \
    write `distinct a` or `sorted a`, or leave it to a validator";

#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// Arithmetic stops at the ends of its range.
    Whole(i128),
    Real(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Constant(Number),
    Variable(VariableId),
    Binary(Operator, Box<[Expression; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    /// Of two integers, it rounds down.
    Over,
    Modulo,
    Power,
    Min,
    Max,
    /// `|a - b|`.
    Distance,
}

impl Number {
    pub fn real(self) -> f64 {
        match self {
            Number::Whole(whole) => whole as f64,
            Number::Real(real) => real,
        }
    }

    pub fn floor(self) -> i128 {
        match self {
            Number::Whole(whole) => whole,
            Number::Real(real) => real.floor() as i128,
        }
    }

    fn parse(token: &str) -> Option<Number> {
        let (digits, power) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        // A float would round 1e18 + 1, and 1e23 itself.
        let exact = || {
            let zeros = power.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
            format!("{whole}{fraction}")
                .parse::<i128>()
                .ok()?
                .checked_mul(10i128.checked_pow(zeros)?)
        };
        exact().map(Number::Whole).or(token.parse().ok().map(Number::Real))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        match (self, other) {
            (Number::Whole(one), Number::Whole(other)) => Some(one.cmp(other)),
            _ => self.real().partial_cmp(&other.real()),
        }
    }
}

impl Operator {
    pub fn apply(self, left: Number, right: Number) -> Number {
        let exact = match (left, right) {
            (Number::Whole(left), Number::Whole(right)) => self.on_integers(left, right),
            _ => None,
        };
        exact.map_or_else(|| Number::Real(self.on_reals(left.real(), right.real())), Number::Whole)
    }

    fn on_integers(self, left: i128, right: i128) -> Option<i128> {
        Some(match self {
            Operator::Plus => left.saturating_add(right),
            Operator::Minus => left.saturating_sub(right),
            Operator::Times => left.saturating_mul(right),
            Operator::Over => left.checked_div_euclid(right)?,
            Operator::Modulo => left.checked_rem_euclid(right)?,
            Operator::Power => left.saturating_pow(right.min(1 << 20).try_into().ok()?),
            Operator::Min => left.min(right),
            Operator::Max => left.max(right),
            Operator::Distance => left.saturating_sub(right).saturating_abs(),
        })
    }

    fn on_reals(self, left: f64, right: f64) -> f64 {
        match self {
            Operator::Plus => left + right,
            Operator::Minus => left - right,
            Operator::Times => left * right,
            Operator::Over => left / right,
            Operator::Modulo => left.rem_euclid(right),
            // So that 10^-6 is the very number that 0.000001 is.
            Operator::Power if right < 0.0 => 1.0 / left.powf(-right),
            Operator::Power => left.powf(right),
            Operator::Min => left.min(right),
            Operator::Max => left.max(right),
            Operator::Distance => (left - right).abs(),
        }
    }
}

impl Expression {
    pub fn whole(value: i128) -> Expression {
        Expression::Constant(Number::Whole(value))
    }

    pub fn with(self, operator: Operator, right: Expression) -> Expression {
        match (&self, &right) {
            (Expression::Constant(left), Expression::Constant(right)) => {
                Expression::Constant(operator.apply(*left, *right))
            }
            _ => Expression::Binary(operator, Box::new([self, right])),
        }
    }

    pub fn plus(self, more: i128) -> Expression {
        if more == 0 { self } else { self.with(Operator::Plus, Expression::whole(more)) }
    }

    pub fn value(&self, values: &[Number]) -> Number {
        match self {
            Expression::Constant(number) => *number,
            Expression::Variable(id) => values[*id],
            Expression::Binary(operator, sides) => {
                operator.apply(sides[0].value(values), sides[1].value(values))
            }
        }
    }

    pub fn variables(&self) -> Vec<VariableId> {
        match self {
            Expression::Constant(_) => Vec::new(),
            Expression::Variable(id) => vec![*id],
            Expression::Binary(_, sides) => sides.iter().flat_map(Expression::variables).collect(),
        }
    }

    pub fn has(&self, test: &impl Fn(&Expression) -> bool) -> bool {
        test(self)
            || matches!(self, Expression::Binary(_, sides) if sides.iter().any(|side| side.has(test)))
    }

    pub fn mentions(&self, variable: VariableId) -> bool {
        self.has(&|part| matches!(part, Expression::Variable(id) if *id == variable))
    }

    /// Whether it has any of these.
    pub fn uses(&self, operators: &[Operator]) -> bool {
        self.has(
            &|part| matches!(part, Expression::Binary(operator, _) if operators.contains(operator)),
        )
    }

    pub fn replacing(&self, variable: VariableId, new: &Expression) -> Expression {
        match self {
            Expression::Variable(id) if *id == variable => new.clone(),
            Expression::Binary(operator, sides) => {
                sides[0].replacing(variable, new).with(*operator, sides[1].replacing(variable, new))
            }
            other => other.clone(),
        }
    }
}

/// `sum` adds to the description.
pub fn parse(tokens: &mut Tokens, description: &mut Description) -> Result<Expression, String> {
    Parser { tokens, description, operands: 0 }.binary(0)
}

struct Parser<'a> {
    tokens: &'a mut Tokens,
    description: &'a mut Description,
    operands: usize,
}

impl Parser<'_> {
    /// With the operators that bind at least so tightly.
    fn binary(&mut self, least: u8) -> Result<Expression, String> {
        let mut left = self.operand()?;
        loop {
            let is_product = self.tokens.peek() == "("
                || (self.tokens.is_at_a_name() && matches!(left, Expression::Constant(_)));
            let (operator, strength, is_written) = match self.tokens.peek() {
                "+" => (Operator::Plus, 0, true),
                "-" => (Operator::Minus, 0, true),
                "*" => (Operator::Times, 1, true),
                "/" => (Operator::Over, 1, true),
                "%" | "mod" => (Operator::Modulo, 1, true),
                "^" => (Operator::Power, 2, true),
                // As in 2n and n(n-1).
                _ if is_product => (Operator::Times, 1, false),
                _ => return Ok(left),
            };
            if strength < least {
                return Ok(left);
            } else if is_written {
                self.tokens.take();
            }
            left = left.with(operator, self.binary((strength + 1).min(2))?);
        }
    }

    fn operand(&mut self) -> Result<Expression, String> {
        self.operands += 1;
        if self.operands > MOST_OPERANDS {
            return Err(format!("an expression may have up to {MOST_OPERANDS} parts"));
        }
        let is_keyword = self.description.variable_called(self.tokens.peek()).is_none();
        match self.tokens.peek() {
            "-" => {
                self.tokens.take();
                Ok(Expression::whole(0).with(Operator::Minus, self.binary(2)?))
            }
            "(" => self.enclosed("(", ")"),
            "|" => self.size_of("|", "|"),
            "len" | "abs" if is_keyword => {
                self.tokens.take();
                self.size_of("(", ")")
            }
            "min" | "max" if is_keyword => {
                let operator =
                    if self.tokens.take() == "min" { Operator::Min } else { Operator::Max };
                let mut all = self.enclosed("(", ",")?.with(operator, self.binary(0)?);
                while self.tokens.skip(",") {
                    all = all.with(operator, self.binary(0)?);
                }
                self.tokens.expect(")").map(|()| all)
            }
            "sum" if is_keyword => self.sum(),
            "count" if is_keyword => self.count(),
            _ if self.tokens.is_at_a_name() => {
                let id = variable(self.tokens, self.description)?;
                let name = &self.description.variables[id].name;
                match self.description.variables[id].kind.is_words() {
                    true => Err(format!("{name} is no number: write |{name}| for its length")),
                    false => Ok(Expression::Variable(id)),
                }
            }
            token => {
                let number = Number::parse(token)
                    .ok_or_else(|| self.tokens.unexpected("a number or a name"))?;
                self.tokens.take();
                Ok(Expression::Constant(number))
            }
        }
    }

    fn enclosed(&mut self, open: &str, close: &str) -> Result<Expression, String> {
        self.tokens.expect(open)?;
        let inside = self.binary(0)?;
        self.tokens.expect(close).map(|()| inside)
    }

    /// A word's length, or a number without its sign.
    fn size_of(&mut self, open: &str, close: &str) -> Result<Expression, String> {
        let named = named(self.tokens.ahead(1), self.description);
        if !named.is_some_and(|id| self.description.variables[id].kind.is_words()) {
            return Ok(self.enclosed(open, close)?.with(Operator::Distance, Expression::whole(0)));
        }
        self.tokens.expect(open)?;
        let id = variable(self.tokens, self.description)?;
        self.tokens.expect(close).map(|()| Expression::Variable(id))
    }

    fn sum(&mut self) -> Result<Expression, String> {
        self.tokens.take();
        self.tokens.skip("of");
        let term = self.binary(1)?;
        let (description, variables) = (&mut *self.description, term.variables());
        let total = description.add_variable("the sum", Kind::Derived);
        let mut within = None;
        for field in description.fields.iter_mut().filter(|field| field.completes(&variables)) {
            field.terms.push((total, term.clone()));
            within = field.within;
        }
        description.loops[within.ok_or("a sum is of something that is repeated")?].sums.push(total);
        Ok(Expression::Variable(total))
    }

    fn count(&mut self) -> Result<Expression, String> {
        self.tokens.take();
        self.tokens.skip("of");
        let (id, description) = (variable(self.tokens, self.description)?, &*self.description);
        let within = description.fields_of(id).find_map(|field| description.fields[field].within);
        Ok(
            match &description.loops[within.ok_or("a count is of something that is repeated")?]
                .count
            {
                Count::Of(count) => count.clone(),
                Count::Open(field, _) => Expression::Variable(description.fields[*field].variable),
            },
        )
    }
}

/// Also as in `A_i`.
fn named(token: &str, description: &Description) -> Option<VariableId> {
    let plain = token
        .rsplit_once('_')
        .filter(|(_, subscript)| subscript.chars().all(|letter| "ijk".contains(letter)));
    description.variable_called(token).or_else(|| description.variable_called(plain?.0))
}

/// Takes a name, and any subscripts that only say "each".
pub fn variable(tokens: &mut Tokens, description: &Description) -> Result<VariableId, String> {
    if !tokens.is_at_a_name() {
        return Err(tokens.unexpected("a name"));
    }
    let name = tokens.take();
    let Some(id) = named(&name, description) else {
        if name
            .rsplit_once('_')
            .is_some_and(|(start, _)| description.variable_called(start).is_some())
        {
            return Err(EACH_ALIKE.into());
        }
        let names = description.variables.iter().filter(|variable| variable.kind != Kind::Derived);
        let near = text::nearest(&name, names.map(|variable| &variable.name));
        let cure = near.map_or("`input` has no such name above".into(), |near| {
            format!("did you mean {near}?")
        });
        return Err(format!("{name} is not known: {cure}"));
    };
    let mut subscript =
        name.get(description.variables[id].name.len() + 1..).unwrap_or_default().to_owned();
    while id != INDEX && (tokens.skip("[") || (name.ends_with('_') && tokens.skip("("))) {
        while ["i", "j", "k", "ij", ","].contains(&tokens.peek()) {
            subscript += tokens.take().trim_matches(',');
        }
        if !tokens.skip("]") && !tokens.skip(")") {
            return Err(EACH_ALIKE.into());
        }
    }
    if subscript.chars().any(|letter| subscript.matches(letter).count() > 1) {
        return Err(EACH_ALIKE.into());
    }
    tokens.subscripts.extend((!subscript.is_empty()).then_some(subscript));
    Ok(id)
}
