//! A description once it is parsed. Its parts refer to each other by their indices.

use super::expression::Expression;
use super::{Description, Place};

pub type VariableId = usize;
pub type FieldId = usize;
pub type LoopId = usize;

/// The variable `i`: the number of the row of the innermost loop.
pub const INDEX: VariableId = 0;
/// These are the generator's: how many rows of that loop come after this one,
pub const ROWS_LEFT: VariableId = 1;
/// 1 if those are to have as much of a sum as this one, and otherwise 0,
pub const SHARES_EVENLY: VariableId = 2;
/// and how long a loop should be at most.
pub const ROOM: VariableId = 3;

#[derive(Debug)]
pub enum Item {
    Field(FieldId),
    Literal(String),
    EndOfLine,
    /// A `repeat`, or an array, whose rows share a line.
    Loop(LoopId),
    /// Each form starts with a literal of its own.
    OneOf(Vec<Vec<Item>>),
}

/// In an expression, a word stands for its length.
#[derive(Debug, Default)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    /// Whether the length of something depends on it.
    pub is_size: bool,
    /// Whether a [`Property`] needs its values.
    pub is_tracked: bool,
    pub domain: Option<(Domain, Place)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Integer,
    /// With at most so many digits after the point.
    Decimal(Option<u32>),
    Word,
    /// The rest of its line.
    Text,
    /// Not in the file: an index, a sum, or the length of an open loop.
    Derived,
}

#[derive(Debug)]
pub enum Domain {
    Letters(Vec<u8>),
    Choices(Vec<String>),
    Primes,
}

/// One place where a variable stands. Only the forms of a `one of` give a variable several.
#[derive(Debug)]
pub struct Field {
    pub variable: VariableId,
    pub place: Place,
    pub within: Option<LoopId>,
    /// The variables that have a value once this one has, in their order.
    pub known: Vec<VariableId>,
    /// How many of those were known before its loop began.
    pub known_outside: usize,
    pub is_in_a_form: bool,
    pub stated: Rules,
    /// These follow from later rules, and only guide the generator.
    pub implied: Rules,
    /// The sums that it adds a term to.
    pub terms: Vec<(VariableId, Expression)>,
}

#[derive(Debug, Default)]
pub struct Rules {
    /// Each has the variable alone on one side, and on the other what is the same in every row.
    pub bounds: Vec<Rule>,
    pub tests: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub left: Expression,
    pub relation: Relation,
    pub right: Expression,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    AtMost,
    Below,
    Differs,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Lower,
    Upper,
}

#[derive(Debug)]
pub struct Loop {
    pub count: Count,
    /// What `i` starts at.
    pub first: Expression,
    pub body: Vec<Item>,
    pub place: Place,
    pub within: Option<LoopId>,
    /// The variables that have a value when it begins.
    pub known: Vec<VariableId>,
    pub sums: Vec<VariableId>,
    /// The rules about those.
    pub closing: Vec<Rule>,
    pub properties: Vec<Property>,
}

#[derive(Debug)]
pub enum Count {
    Of(Expression),
    /// The field is for its length.
    Open(FieldId, Until),
}

#[derive(Debug, PartialEq)]
pub enum Until {
    EndOfLine,
    EndOfFile,
    Line(Vec<String>),
}

/// What holds of the rows of a loop together.
#[derive(Debug)]
pub struct Property {
    pub quality: Quality,
    pub fields: Vec<FieldId>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quality {
    Distinct,
    Ordered {
        is_falling: bool,
        is_strict: bool,
    },
    Permutation,
    Graph(Graph),
    /// This letter is in the words exactly once.
    HasOne(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Graph {
    pub is_simple: bool,
    pub is_connected: bool,
    /// With each edge going from its first end to its second.
    pub is_acyclic: bool,
    pub is_tree: bool,
}

impl Kind {
    pub fn is_words(self) -> bool {
        matches!(self, Kind::Word | Kind::Text)
    }
}

impl Rule {
    pub fn variables(&self) -> Vec<VariableId> {
        [self.left.variables(), self.right.variables()].concat()
    }

    /// What limits `variable`, if that is alone on its side.
    pub fn bound_on(&self, variable: VariableId) -> Option<(Side, &Expression)> {
        let is_it = |side: &Expression| matches!(side, Expression::Variable(id) if *id == variable);
        match self.relation {
            Relation::Differs => None,
            _ if is_it(&self.left) && !self.right.mentions(variable) => {
                Some((Side::Upper, &self.right))
            }
            _ if is_it(&self.right) && !self.left.mentions(variable) => {
                Some((Side::Lower, &self.left))
            }
            _ => None,
        }
    }
}

impl Rules {
    pub fn all(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.bounds.iter().chain(&self.tests)
    }
}

impl Field {
    /// Whether it is the last of these to get a value.
    pub fn completes(&self, variables: &[VariableId]) -> bool {
        variables.contains(&self.variable)
            && variables.iter().all(|variable| self.known.contains(variable))
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.stated.all().chain(self.implied.all())
    }

    pub fn add(&mut self, rule: Rule, is_stated: bool) {
        let is_settled = |variable: &VariableId| {
            *variable != INDEX && self.known[..self.known_outside].contains(variable)
        };
        let is_bound = rule
            .bound_on(self.variable)
            .is_some_and(|(_, limit)| limit.variables().iter().all(is_settled));
        let rules = if is_stated { &mut self.stated } else { &mut self.implied };
        if is_bound { rules.bounds.push(rule) } else { rules.tests.push(rule) }
    }
}

impl Description {
    pub(super) fn add_variable(&mut self, name: &str, kind: Kind) -> VariableId {
        self.variables.push(Variable { name: name.into(), kind, ..Variable::default() });
        self.variables.len() - 1
    }

    /// By its name, or else by the only one that differs from it just in letter case.
    pub(super) fn variable_called(&self, name: &str) -> Option<VariableId> {
        let exact = self.variables.iter().rposition(|variable| variable.name == name);
        let mut alike = (0..self.variables.len())
            .filter(|&id| self.variables[id].name.eq_ignore_ascii_case(name));
        exact.or(alike.next().filter(|_| alike.next().is_none()))
    }

    pub(super) fn variable_of(&self, field: FieldId) -> &Variable {
        &self.variables[self.fields[field].variable]
    }

    pub(super) fn fields_of(&self, variable: VariableId) -> impl Iterator<Item = FieldId> {
        (0..self.fields.len()).filter(move |&id| self.fields[id].variable == variable)
    }

    pub(super) fn properties(&self) -> impl Iterator<Item = &Property> {
        self.loops.iter().flat_map(|repeat| &repeat.properties)
    }

    /// The qualities of the properties that a field has a part in.
    pub(super) fn qualities_of(&self, field: FieldId) -> impl Iterator<Item = Quality> {
        self.properties()
            .filter(move |property| property.fields.contains(&field))
            .map(|property| property.quality)
    }
}
