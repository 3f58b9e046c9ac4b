//! How a scored Kattis package adds up, in 2025-09's terms or as the legacy format's grader does.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;

use super::data::Data;
use super::legacy_scoring;
use crate::config::GroupTable;
use crate::packages::unsupported;
use crate::verdict::{Objective, Points, Rule};
use crate::yaml::Yaml;

#[derive(Default)]
pub struct Scoring {
    pub groups: IndexMap<String, GroupTable>,
    pub objective: Option<Objective>,
    /// Whether the output validator may accept a case and give less than it is worth.
    pub is_partial: bool,
    /// What a full solution gets, where the package says.
    pub best: Option<Points>,
    /// Whether a submission is rejected only if it scores nothing, and accepted only otherwise.
    pub rejects_only_nothing: bool,
    pub accepts_only_something: bool,
}

/// What problem.yaml says of the scores.
pub struct Terms {
    pub is_legacy: bool,
    pub has_validator: bool,
    /// Whether the output validator scores every case that it accepts.
    pub validator_scores: bool,
    pub objective: Objective,
}

pub fn read(data: &mut Data, terms: &Terms) -> Result<Scoring> {
    let mut keys = data.settings.values().flat_map(Yaml::keys_left);
    // Drafts of 2025-09 still had the legacy keys.
    if terms.is_legacy || keys.any(|key| legacy_scoring::KEYS.contains(&&*key)) {
        return legacy_scoring::read(data, terms);
    }
    let keys = Vec::from_iter(data.settings.values().flat_map(Yaml::keys_left));
    unsupported(&[
        (keys.iter().any(|key| key == "static_validation_score"), "scores from a static validator"),
        (keys.iter().any(|key| key.starts_with("scoring.")), "the `scoring` key of a draft format"),
    ])?;
    let secret = group(data, "secret", Some(Points(100.0)), Rule::Sum)?;
    let mut names = data.contents("secret").0;
    names.retain(|name| data.settings.contains_key(name));
    let mut groups = IndexMap::new();
    for name in names {
        let mut own = group(data, &name, None, Rule::All)?;
        own.needs.extend(secret.needs.iter().cloned());
        groups.insert(name, own);
    }
    let (best, rule) = (secret.points, secret.rule);
    if groups.is_empty() || rule.is_none() {
        groups = [("secret".into(), secret)].into();
    } else {
        unsupported(&[(rule == Some(Rule::Min), "the minimum over groups as the score")])?;
    }
    let is_open_sum = |group: &GroupTable| {
        group.points.is_none() && group.rule == Some(Rule::Sum) && group.needs.is_empty()
    };
    let objective = groups.values().all(is_open_sum).then_some(Objective::Maximize);
    let is_unbounded = groups.values().any(|group| group.points.is_none());
    unsupported(&[(
        is_unbounded && objective.is_none(),
        "unbounded scores that are not simply added up",
    )])?;
    groups.retain(|_, group| group.points.is_some());
    let is_partial = terms.has_validator && groups.values().any(|group| group.rule.is_some());
    if data.has_folder("sample") {
        groups.shift_insert(0, "sample".into(), GroupTable::worth(Points::NONE, Rule::All));
    }
    Ok(Scoring { groups, objective, is_partial, best, ..Scoring::default() })
}

fn group(data: &mut Data, name: &str, usual: Option<Points>, rule: Rule) -> Result<GroupTable> {
    let mut take = |key| data.settings.get_mut(name).map(|yaml| yaml.take(key)).unwrap_or_default();
    let place = format!("data/{name}/test_group.yaml");
    let points = match take("max_score").text() {
        None => usual,
        Some("unbounded") => None,
        Some(number) => Some(
            number.parse().ok().with_context(|| format!("max_score in {place} is not a score"))?,
        ),
    };
    let rule = match take("score_aggregation").text() {
        None => rule,
        Some("pass-fail") => Rule::All,
        Some("sum") => Rule::Sum,
        Some("min") => Rule::Min,
        Some(other) => {
            bail!("score_aggregation in {place} is {other}: write pass-fail, sum or min")
        }
    };
    let needs = take("require_pass").words();
    for other in &needs {
        ensure!(
            **other < *name && data.has_folder(other),
            "require_pass in {place} has {other}, which is no earlier group"
        );
    }
    Ok(GroupTable { points, needs, ..GroupTable::worth(Points::NONE, rule) })
}
