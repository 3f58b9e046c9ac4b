//! What the path of a file says about which case it belongs to.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::CaseName;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    Input,
    Answer,
    /// Its name does not say, like Polygon's `01` beside `01.a`, or `0000.txt`.
    InputIfAnswered,
    /// Like `input.txt`, `a.inp` or `I.1`. It gives way to a file with a plainer name.
    LikelyInput,
    /// Like `expected.txt` or `O.1`.
    LikelyAnswer,
    /// `output.txt`, which beside a likely answer is what a program printed.
    LikelyOutput,
}

impl FileKind {
    pub fn is_input(self) -> bool {
        matches!(self, FileKind::Input | FileKind::LikelyInput)
    }
}

/// Words that mark a kind, as an extension, as a folder, or at the start of a name.
const MARKS: &[(&str, FileKind)] = &[
    ("inputs", FileKind::Input),
    ("input", FileKind::Input),
    ("in", FileKind::Input),
    ("outputs", FileKind::Answer),
    ("output", FileKind::Answer),
    ("out", FileKind::Answer),
    ("answers", FileKind::Answer),
    ("answer", FileKind::Answer),
    ("ans", FileKind::Answer),
];

/// These mark an answer only as an extension.
const ANSWER_EXTENSIONS: [&str; 3] = ["a", "sol", "ok"];

fn kind_of(word: &str) -> Option<FileKind> {
    MARKS.iter().find(|(mark, _)| mark.eq_ignore_ascii_case(word)).map(|&(_, kind)| kind)
}

/// What editors, file managers and archivers leave about.
pub fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let exact = ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"];
    let endings = ["~", ".swp", ".bak", ".orig", ".tmp", ":Zone.Identifier"];
    name.starts_with(['.', '#'])
        || exact.iter().any(|litter| name.eq_ignore_ascii_case(litter))
        || endings.iter().any(|ending| name.ends_with(ending))
}

/// Whether the file is a compiled program or library, such as `a.out`, for any system.
pub fn is_compiler_output(path: &Path) -> bool {
    let marks: [&[u8]; 6] =
        [b"\x7fELF", b"!<arch>\n", b"MZ\x90\0", b"MZx\0", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    let mut start = [0; 8];
    // Most answers are too small to be one, and need not be opened.
    path.metadata().is_ok_and(|file| file.is_file() && file.len() >= 512)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && marks.iter().any(|mark| start.starts_with(mark))
}

fn has_extension(path: &Path, choices: &str) -> bool {
    path.extension().is_some_and(|extension| is_one_of(&extension.to_string_lossy(), choices))
}

fn is_one_of(word: &str, choices: &str) -> bool {
    choices.split(' ').any(|choice| choice.eq_ignore_ascii_case(word))
}

pub fn is_code(path: &Path) -> bool {
    has_extension(path, "c cc cpp cxx rs py py2 py3 java js cjs mjs ts go kt cs rb hs pas sh bat")
}

/// Whether a file that belongs to no case was clearly never meant to.
pub fn is_plainly_no_case(path: &Path) -> bool {
    const KINDS: &str = "h hpp class jar exe o so dll md tex pdf html css xml json toml yaml yml \
        lock ini log png jpg jpeg svg gif desc hint interaction";
    is_code(path) || has_extension(path, KINDS) || is_compiler_output(path)
}

pub fn is_numbered(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|own| own.bytes().all(|byte| byte.is_ascii_digit()))
}

/// `input3` or `out_3` as its kind and `3`.
fn marked_name(stem: &str) -> Option<(&str, FileKind)> {
    let rest = stem.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let kind = kind_of(&stem[..stem.len() - rest.len()])?;
    let rest = rest.trim_start_matches(['-', '_', '.']);
    rest.starts_with(|digit: char| digit.is_ascii_digit()).then_some((rest, kind))
}

/// For a name with no mark that is sure, and no `.txt`.
fn likely_case(stem: &str) -> Option<(&str, FileKind)> {
    const ONLY_CASE: &str = "input";
    Some(match stem.rsplit_once('.') {
        None if is_one_of(stem, "input in inp") => (ONLY_CASE, FileKind::LikelyInput),
        None if is_one_of(stem, "answer ans expected expected_output expected-output") => {
            (ONLY_CASE, FileKind::LikelyAnswer)
        }
        None if is_one_of(stem, "output out") => (ONLY_CASE, FileKind::LikelyOutput),
        None => (stem, FileKind::InputIfAnswered),
        Some((name, extension)) if is_one_of(extension, "inp") => (name, FileKind::LikelyInput),
        Some((mark, number)) if is_one_of(mark, "i") && is_numbered(number) => {
            (number, FileKind::LikelyInput)
        }
        Some((mark, number)) if is_one_of(mark, "o") && is_numbered(number) => {
            (number, FileKind::LikelyAnswer)
        }
        Some(_) => return None,
    })
}

/// Whether a text that stands among inputs is about them, and not one of them.
pub fn is_prose(name: &str) -> bool {
    let name = name.to_lowercase();
    ["readme", "note", "statement", "licen", "seeds"].iter().any(|word| name.contains(word))
}

/// The case name and kind of a file, given its path below the cases folder.
pub fn classify(relative: &Path) -> Option<(CaseName, FileKind)> {
    let path = CaseName::new(relative);
    let mut groups: Vec<&str> = path.split('/').collect();
    let file = groups.pop()?;
    let by_folder = groups.iter().rposition(|group| kind_of(group).is_some());
    let by_folder = by_folder.and_then(|index| kind_of(groups.remove(index)));

    // Notepad adds `.txt` to whatever name it is given.
    let is_txt = |extension: &str| extension.eq_ignore_ascii_case("txt");
    let text = file.rsplit_once('.').filter(|(_, extension)| is_txt(extension));
    let stem = text.map_or(file, |(stem, _)| stem);
    let by_extension = stem.rsplit_once('.').and_then(|(name, extension)| {
        Some((
            name,
            kind_of(extension).or(ANSWER_EXTENSIONS
                .contains(&&*extension.to_lowercase())
                .then_some(FileKind::Answer))?,
        ))
    });
    let by_name = marked_name(stem).filter(|(rest, _)| !rest.contains('.'));
    let (name, kind) = match (by_folder, by_extension.or(by_name)) {
        // The folder decides: some archives have `out/1.in` or `out/in01.txt`.
        (Some(kind), found) => (found.map_or(stem, |(name, _)| name), kind),
        (None, Some(found)) => found,
        (None, None) => likely_case(stem)?,
    };
    groups.push(name);
    Some((CaseName::new(groups.join("/")), kind))
}

/// Whether a file at this path, below a cases folder, is an input or an answer by its name.
pub fn is_case_file(relative: &Path) -> bool {
    let is_hidden = relative.ancestors().any(is_litter);
    !is_hidden
        && classify(relative)
            .is_some_and(|(name, kind)| kind != FileKind::InputIfAnswered || is_numbered(&name))
}

/// Whether a case that is saved under this name is found under it.
pub fn can_name_a_case(name: &str) -> bool {
    let input = format!("{name}.in");
    is_case_file(Path::new(&input))
        && classify(Path::new(&input))
            .is_some_and(|(found, kind)| *found == *name && kind == FileKind::Input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_gives_both_files_one_name() {
        for (input, answer, name) in [
            ("sample-1.in", "sample-1.out", "sample-1"),
            ("secret/g 1/Ünï.IN", "secret/g 1/Ünï.Ans", "secret/g 1/Ünï"),
            ("1.5.in.txt", "1.5.out.txt", "1.5"),
            ("in/00_max.txt", "out/00_max.txt", "00_max"),
            ("in/in01.txt", "out/in01.txt", "01"),
            ("A/in/small", "A/out/small", "A/small"),
            ("in/1.in", "out/1.out", "1"),
            ("in/1.in", "out/1.in", "1"),
            ("input/input0.txt", "output/output0.txt", "0"),
            ("input_7.txt", "output_7.txt", "7"),
            ("inner.in", "inner.out", "inner"),
        ] {
            assert_eq!(classify(Path::new(input)), Some((CaseName::new(name), FileKind::Input)));
            assert_eq!(classify(Path::new(answer)), Some((CaseName::new(name), FileKind::Answer)));
        }
    }

    #[test]
    fn other_files_belong_to_no_case() {
        for path in ["notes.old.txt", "01.desc", "testdata.yaml", "input1.cpp", "main.rs"] {
            assert_eq!(classify(Path::new(path)), None, "{path}");
        }
    }
}
