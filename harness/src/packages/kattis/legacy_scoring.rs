//! The legacy format's tree of groups, as problemtools' default grader scores it, made flat.

use anyhow::{Context, Result, bail};

use super::data::{Data, Inherited};
use super::scoring::{Scoring, Terms};
use crate::config::GroupTable;
use crate::verdict::{Objective, Points, Rule};

pub const KEYS: [&str; 6] =
    ["on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"];

#[derive(Clone, Copy, PartialEq)]
enum Total {
    Sum,
    Average,
    Min,
    Max,
}

struct Folder {
    name: String,
    folders: Vec<Folder>,
    cases: usize,
    /// Whether nothing in it is judged after the first rejection.
    stops: bool,
    total: Total,
    flags: Vec<String>,
    accept_score: Points,
    /// The top of its range.
    most: Option<Points>,
}

impl Folder {
    fn read(name: &str, data: &Data, settings: &[Inherited; 6]) -> Result<Folder> {
        let [on_reject, grading, flags, accept_score, reject_score, range] =
            settings.each_ref().map(|key| key.of(name).words());
        let number = |words: &[String], key: &str| {
            let read = |word: &String| {
                word.parse()
                    .ok()
                    .with_context(|| format!("the {key} of data/{name} is not a score from 0 up"))
            };
            words.last().filter(|word| !word.contains("inf")).map(read).transpose()
        };
        let total = flags.iter().rev().find_map(|flag| match flag.as_str() {
            "sum" => Some(Total::Sum),
            "avg" => Some(Total::Average),
            "min" => Some(Total::Min),
            "max" => Some(Total::Max),
            _ => None,
        });
        let (folders, cases) = data.contents(name);
        let folder = Folder {
            name: name.into(),
            folders: folders
                .iter()
                .map(|inner| Folder::read(inner, data, settings))
                .collect::<Result<_>>()?,
            cases,
            stops: on_reject != ["continue"],
            total: total.unwrap_or(Total::Sum),
            flags,
            accept_score: number(&accept_score, "accept_score")?.unwrap_or(Points(1.0)),
            most: number(&range, "range")?,
        };
        if grading == ["custom"] {
            bail!(
                "data/{name} has a custom grader, which cannot be translated exactly: if it only adds, set `grading: default`"
            );
        } else if number(&reject_score, "reject_score")? > Some(Points::NONE) {
            return folder.refuse("points for a rejected case");
        }
        Ok(folder)
    }

    fn refuse<T>(&self, feature: &str) -> Result<T> {
        bail!("data/{} has {feature}, which cannot be translated exactly", self.name)
    }

    fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// Whether it, or a folder in it, can be accepted with a case that is not.
    fn forgives(&self) -> bool {
        self.has("always_accept")
            || self.has("accept_if_any_accepted")
            || self.folders.iter().any(Folder::forgives)
    }

    /// Whether its score is that of the worst thing in it.
    fn takes_the_least(&self) -> bool {
        self.total == Total::Min || self.cases + self.folders.len() == 1
    }

    /// Its points, if it has them all or none where no validator gives scores.
    fn all_or_nothing(&self) -> Option<Points> {
        let inner = self.folders.iter().map(Folder::all_or_nothing);
        let all = inner
            .chain((self.cases > 0).then_some(Some(self.accept_score)))
            .collect::<Option<Vec<_>>>()?;
        let is_worthless = all.iter().all(|&points| points == Points::NONE);
        all.into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|_| self.takes_the_least() || is_worthless)
    }
}

struct Flattening<'a> {
    terms: &'a Terms,
    /// Whether the output validator gives scores, or may.
    is_custom: bool,
    groups: Vec<(String, GroupTable)>,
    /// A folder whose cases' scores are added up, with no most for any one of them.
    open_sum: Option<String>,
    /// One that is not such a sum.
    other: Option<String>,
}

impl Flattening<'_> {
    /// `scale` is the part of the folder's score that reaches the total.
    fn add(&mut self, folder: &Folder, scale: f64, needs: &[String]) -> Result<()> {
        let (points, rule) = match folder.all_or_nothing().filter(|_| !self.is_custom) {
            _ if scale == 0.0 => (Points::NONE, Rule::All),
            Some(points) => (points, Rule::All),
            None if folder.folders.is_empty() => self.of_cases(folder)?,
            None => return self.add_each(folder, scale, needs),
        };
        if self.is_custom && scale != 0.0 && scale != 1.0 {
            return folder.refuse("scores from the validator that are averaged");
        } else if scale != 0.0 && (!needs.is_empty() || (rule != Rule::Sum && folder.cases != 1)) {
            self.other = Some(folder.name.clone());
        }
        let group =
            GroupTable { needs: needs.into(), ..GroupTable::worth(Points(points.0 * scale), rule) };
        self.groups.push((folder.name.clone(), group));
        Ok(())
    }

    fn of_cases(&mut self, folder: &Folder) -> Result<(Points, Rule)> {
        let is_sum = folder.total == Total::Sum;
        match folder.most {
            _ if !folder.takes_the_least() && folder.stops => {
                folder.refuse("a score that is taken up to the first rejection")
            }
            _ if !folder.takes_the_least() && folder.total == Total::Max => {
                folder.refuse("the best of its cases as its score")
            }
            _ if !self.is_custom => Ok((
                Points(folder.accept_score.0 * if is_sum { folder.cases as f64 } else { 1.0 }),
                Rule::Sum,
            )),
            Some(most)
                if folder.takes_the_least()
                    && (self.terms.validator_scores || most == folder.accept_score) =>
            {
                Ok((most, Rule::Min))
            }
            _ if self.terms.validator_scores && (is_sum || folder.cases == 1) => {
                self.open_sum = Some(folder.name.clone());
                Ok((Points::NONE, Rule::Sum))
            }
            _ => folder.refuse("scores from the validator with no stated most for a case"),
        }
    }

    fn add_each(&mut self, folder: &Folder, scale: f64, needs: &[String]) -> Result<()> {
        let is_ignored = |inner: &&Folder| {
            inner.name == "sample" && folder.has("ignore_sample") && folder.folders.len() > 1
        };
        let counted = folder.folders.iter().filter(|inner| !is_ignored(inner)).count();
        let scale = match folder.total {
            _ if folder.cases > 0 => return folder.refuse("both cases and groups"),
            Total::Average => scale / counted as f64,
            Total::Min | Total::Max if counted > 1 => {
                return folder.refuse("the least or the best of its groups as its score");
            }
            _ => scale,
        };
        if folder.stops && folder.total == Total::Average && counted > 1 {
            return folder.refuse("an average that is taken up to the first rejection");
        }
        let mut needs = needs.to_vec();
        for (place, inner) in folder.folders.iter().enumerate() {
            let start = self.groups.len();
            self.add(inner, if is_ignored(&inner) { 0.0 } else { scale }, &needs)?;
            if folder.stops && place + 1 < folder.folders.len() {
                if inner.forgives() || (self.is_custom && !is_ignored(&inner)) {
                    return inner.refuse("a way to be accepted with less than all its points, and later groups that need it");
                }
                needs.extend(self.groups[start..].iter().map(|(name, _)| name.clone()));
            }
        }
        Ok(())
    }
}

pub fn read(data: &mut Data, terms: &Terms) -> Result<Scoring> {
    let settings = KEYS.map(|key| data.take_everywhere(&[key]));
    let root = Folder::read("", data, &settings)?;
    let is_custom = terms.validator_scores || (!terms.is_legacy && terms.has_validator);
    let mut flat = Flattening { terms, is_custom, groups: Vec::new(), open_sum: None, other: None };
    flat.add_each(&root, 1.0, &[])?;
    let is_open = flat.open_sum.is_some() || terms.objective == Objective::Minimize;
    if let Some(name) =
        flat.other.as_ref().or((!is_custom).then_some(&root.name)).filter(|_| is_open)
    {
        bail!(
            "the total has no most or is minimized, and data/{name} is no plain sum of a validator's scores, which cannot be translated exactly"
        );
    }
    let mut groups = flat.groups;
    let counted =
        Vec::from_iter(groups.iter().filter(|(name, _)| name != "sample").map(|(_, group)| group));
    let secret = root.folders.iter().find(|folder| folder.name == "secret");
    let takes_any = root.has("ignore_sample")
        && secret.is_some_and(|secret| secret.has("accept_if_any_accepted"));
    let is_strict = !root.has("always_accept")
        && secret.is_some_and(|secret| {
            !secret.has("always_accept") && !secret.folders.iter().any(Folder::forgives)
        });
    let rejects_only_nothing =
        takes_any && counted.iter().all(|group| group.rule != Some(Rule::Sum));
    let accepts_only_something = takes_any
        && is_strict
        && !is_custom
        && counted.iter().all(|group| group.points > Some(Points::NONE));
    groups.retain(|(name, _)| !is_open || (name == "sample" && root.has("ignore_sample")));
    Ok(Scoring {
        groups: groups.into_iter().collect(),
        objective: is_open.then_some(terms.objective),
        is_partial: is_custom && !is_open,
        best: root.most.filter(|_| terms.objective == Objective::Maximize),
        rejects_only_nothing,
        accepts_only_something,
    })
}
