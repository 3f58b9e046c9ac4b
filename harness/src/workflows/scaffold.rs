//! Starts a practice folder, or a problem in one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::config::edit::{Addition, Editor};
use crate::config::{self, Config, Language, Languages, ProgramTable};
use crate::system::Conventions;
use crate::{files, text};

const DEFAULT_LANGUAGE: &str = "rust";

/// Returns the path of the new judge.toml.
pub fn init(folder: &Path, language: Option<&str>) -> Result<PathBuf> {
    let path = folder.join(config::FILE_NAME);
    ensure!(
        !path.exists(),
        "{} exists already: add a problem with `harness new NAME`",
        path.display()
    );
    let languages = Languages::built_in();
    let language = &find_language(&languages, language.unwrap_or(DEFAULT_LANGUAGE))?.name;
    let text = format!(
        "# Add a problem with `harness new NAME`, `harness listen` or `harness import PATH`.\n\
         \n\
         [defaults]\n\
         time-limit = \"2s\"\n\
         memory-limit = \"256MiB\"\n\
         language = \"{language}\"\n"
    );
    fs_err::create_dir_all(folder.join("cases"))?;
    fs_err::create_dir_all(folder.join("solutions"))?;
    files::create(&path, text.as_bytes())?;
    Ok(path)
}

/// Adds `problem` with a cases folder and a solution, whose path is returned. A solution that is
/// already there is kept.
pub fn start_problem(
    editor: Editor,
    mut problem: Addition,
    language: Option<&str>,
) -> Result<PathBuf> {
    editor.check_unused(&problem.name)?;
    let (config, languages) = (&editor.config, editor.config.languages()?);
    let language = chosen_language(config, &languages, language)?;
    let extension = &language.extensions()[0];

    let is_cargo_binary = extension == "rs" && config.root().join("solutions/Cargo.toml").is_file();
    let in_contest = problem.table.contest.as_ref().and_then(|contest| {
        Some((
            format!("solutions/{contest}"),
            problem.name.strip_prefix(contest)?.strip_prefix('-')?.into(),
        ))
    });
    let (folder, stem) = match is_cargo_binary {
        true => ("solutions/src/bin".into(), slug(&problem.name).replace('-', "_")),
        false => in_contest.unwrap_or(("solutions".into(), problem.name.clone())),
    };
    let is_reserved = language
        .reserved
        .iter()
        .flat_map(|names| names.split_whitespace())
        .any(|name| name == stem);
    let suffix = if is_reserved { "_solution" } else { "" };
    let solution = PathBuf::from(format!("{folder}/{stem}{suffix}.{extension}"));
    let path = config.root().join(&solution);
    if let Some(owner) = config.find_problem(|table| table.solution.as_ref() == Some(&solution)) {
        anyhow::bail!("{} is the solution of {owner}: choose another name", path.display());
    }
    if languages.of_file(&solution, "").is_some_and(|usual| usual.name != language.name) {
        let table =
            ProgramTable { language: Some(language.name.clone()), ..ProgramTable::default() };
        problem.programs.insert(solution.clone(), table);
    }
    problem.table.solution = Some(solution);
    let text = editor.text_with(&problem)?;

    if !path.exists() {
        files::create(&path, template(config, language)?.as_bytes())?;
    }
    let cases = config.cases_root().join(&problem.name);
    editor.save(&text)?;
    fs_err::create_dir_all(cases)?;
    Ok(path)
}

/// The one asked for, or else the folder's own.
pub fn chosen_language<'a>(
    config: &Config,
    languages: &'a Languages,
    asked: Option<&str>,
) -> Result<&'a Language> {
    find_language(languages, asked.or(config.default_language()).unwrap_or(DEFAULT_LANGUAGE))
}

fn find_language<'a>(languages: &'a Languages, name: &str) -> Result<&'a Language> {
    let has_files = |language: &&Language| !language.extensions().is_empty();
    languages.named(name).filter(has_files).with_context(|| {
        let known: Vec<&str> =
            languages.iter().filter(has_files).map(|language| language.name.as_str()).collect();
        format!("unknown language {name:?}: choose one of {}", known.join(", "))
    })
}

fn template(config: &Config, language: &Language) -> Result<String> {
    let beside = config.root().join(format!("template.{}", language.extensions()[0]));
    let own = language.template.as_ref().map(|path| config.root().join(path));
    match own.or(beside.exists().then_some(beside)) {
        Some(path) => text::read(&path),
        None => Ok(language.starter.clone().unwrap_or_default()),
    }
}

/// Whether a source is still what [`start_problem`] writes.
pub fn is_untouched(config: &Config, languages: &Languages, source: &Path) -> bool {
    let is_its_template = |code: &str, language| {
        template(config, language)
            .is_ok_and(|template| template.split_whitespace().eq(code.split_whitespace()))
    };
    let both = languages.of_file(source, "").zip(text::read(source).ok());
    both.is_some_and(|(language, code)| is_its_template(&code, language))
}

/// A name that is safe in any path or command, from a title in any script.
pub fn slug(title: &str) -> String {
    let ascii = deunicode::deunicode_with_tofu(title, " ").to_lowercase().replace('\'', "");
    let words =
        ascii.split(|symbol: char| !symbol.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    name.truncate(48);
    match name.trim_end_matches('-') {
        "" => "problem".into(),
        name if (Conventions::WINDOWS.can_name_a_file)(name) => name.into(),
        device => format!("{device}-problem"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn titles_stay_recognisable() {
        assert_eq!(slug("A. Vasya's Watermelon"), "a-vasyas-watermelon");
        assert_eq!(slug("B - Арбуз"), "b-arbuz");
        assert_eq!(slug("../../.."), "problem");
        assert_eq!(slug("Con"), "con-problem");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_title_gives_a_valid_name(title in ".{0,80}") {
            prop_assert_eq!(config::check_name(&slug(&title)), Ok(()));
        }
    }
}
