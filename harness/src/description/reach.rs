//! Which of the bounds in the constraints some input is right at.

use indexmap::IndexSet;

use super::Description;
use super::expression::Number;
use super::model::{Domain, FieldId, Kind, Relation, Rule, Side, VariableId};

pub struct Reach<'a> {
    description: &'a Description,
    /// For each field, and last for all sums, the rules that have had room to spare so far.
    slack: Vec<Vec<&'a Rule>>,
    reached: Vec<&'a Rule>,
}

impl Rule {
    fn is_tight(&self, values: &[Number]) -> bool {
        let (left, right) = (self.left.value(values), self.right.value(values));
        match self.relation {
            Relation::Below => left.floor().saturating_add(1) >= right.floor(),
            _ => left >= right,
        }
    }
}

impl<'a> Reach<'a> {
    pub fn of(description: &'a Description) -> Reach<'a> {
        // No prime need be at its bound.
        let has_bounds =
            |id: FieldId| !matches!(description.variable_of(id).domain, Some((Domain::Primes, _)));
        let of_fields = description
            .fields
            .iter()
            .enumerate()
            .map(|(id, field)| Vec::from_iter(field.stated.all().filter(|_| has_bounds(id))));
        let of_sums = description.loops.iter().flat_map(|repeat| &repeat.closing).collect();
        let mut slack = Vec::from_iter(of_fields.chain([of_sums]));
        let is_decimal =
            |id: &VariableId| matches!(description.variables[*id].kind, Kind::Decimal(_));
        let can_be_reached = |rule: &&Rule| match rule.relation {
            Relation::AtMost => true,
            Relation::Below => !rule.variables().iter().any(is_decimal),
            Relation::Differs => false,
        };
        slack.iter_mut().for_each(|rules| rules.retain(can_be_reached));
        Reach { description, slack, reached: Vec::new() }
    }

    pub fn take_in(&mut self, input: &[u8]) {
        if self.slack.iter().any(|rules| !rules.is_empty()) {
            self.description.read_with(input, self);
        }
    }

    pub(super) fn see_field(&mut self, field: FieldId, values: &[Number]) {
        self.reached.extend(self.slack[field].extract_if(.., |rule| rule.is_tight(values)));
    }

    pub(super) fn see_sums(&mut self, closing: &[Rule], values: &[Number]) {
        let is_tight = |rule: &mut &Rule| closing.contains(rule) && rule.is_tight(values);
        self.reached.extend(self.slack[self.description.fields.len()].extract_if(.., is_tight));
    }

    /// Such as "the top of n in `1 <= n <= 100`", each with its line of the constraints.
    pub fn unreached(&self) -> Vec<(String, &'a str)> {
        let description = self.description;
        let rules = self
            .slack
            .iter()
            .enumerate()
            .flat_map(|(id, rules)| rules.iter().map(move |rule| (id, rule)));
        let phrase = |(id, rule): (usize, &&Rule)| {
            let variable = description.fields.get(id).map(|field| field.variable);
            let side = variable
                .and_then(|id| Some((rule.bound_on(id)?.0, &description.variables[id].name)));
            let what = match side {
                Some((Side::Upper, name)) => format!("the top of {name} in"),
                Some((Side::Lower, name)) => format!("the bottom of {name} in"),
                None => "the limit in".into(),
            };
            let line = description.text_at(rule.place);
            (format!("{what} `{line}`"), line)
        };
        Vec::from_iter(IndexSet::<_>::from_iter(
            rules.filter(|(_, rule)| !self.reached.contains(rule)).map(phrase),
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_end_of_each_range_is_reached_by_itself() {
        let constraints = "1 <= n <= 3\n0 <= a < 10\nsum(a) <= 12\n1 <= |s| <= 2";
        let description = Description::parse("n s:word\na[n]", constraints).unwrap();
        let mut reach = Reach::of(&description);
        let mut after = |input: &str| {
            reach.take_in(input.as_bytes());
            Vec::from_iter(reach.unreached().into_iter().map(|(phrase, _)| phrase))
        };
        assert_eq!(
            after("1 ab\n9\n"),
            [
                "the top of n in `1 <= n <= 3`",
                "the bottom of s in `1 <= |s| <= 2`",
                "the bottom of a in `0 <= a < 10`",
                "the limit in `sum(a) <= 12`",
            ]
        );
        assert_eq!(after("3 a\n0 6 6\n"), [] as [&str; 0]);
    }
}
