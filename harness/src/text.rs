//! Text as people save it, and text as it is safe to show.

use std::fmt::{Display, Write as _};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::units::ByteSize;

/// UTF-16 becomes UTF-8 and a byte order mark is dropped. Other bytes pass unchanged.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Reads settings or code, which are never large, as [`copy_cleaned`] leaves them.
pub fn read(path: &Path) -> Result<String> {
    const LARGEST: ByteSize = ByteSize::mib(16);
    let file = fs_err::File::open(path)?;
    let name = path.display();
    ensure!(file.metadata()?.len() <= LARGEST.0, "{name} is over the limit of {LARGEST}");
    let mut cleaned = Vec::new();
    copy_cleaned(file, &mut cleaned)?;
    String::from_utf8(cleaned).with_context(|| format!("cannot read {name}: save it as UTF-8"))
}

/// Source to look for words in. Its comments may be in any encoding.
pub fn code_in(file: &Path) -> String {
    let mut code = Vec::new();
    // The compiler will say what is wrong with a file that cannot be read.
    _ = fs_err::File::open(file).and_then(|file| decoded(file).read_to_end(&mut code));
    String::from_utf8_lossy(&code).into_owned()
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")
}

/// What [`copy_cleaned`] would put right in a file.
pub fn flaws(bytes: &[u8]) -> Vec<&'static str> {
    let is_utf16 = is_utf16(bytes);
    let flaws = [
        (is_utf16, "UTF-16"),
        (bytes.starts_with("\u{feff}".as_bytes()), "a byte order mark"),
        (memchr::memchr(b'\r', bytes).is_some() && !is_utf16, "CRLF or CR line ends"),
        (bytes.last().is_some_and(|last| !b"\r\n".contains(last)) && !is_utf16, "no last newline"),
    ];
    flaws.into_iter().filter(|(is_there, _)| *is_there).map(|(_, flaw)| flaw).collect()
}

/// Copies text with no byte order mark, in lines that all end in LF.
pub fn copy_cleaned(from: impl Read, to: impl Write) -> io::Result<()> {
    let mut from = BufReader::with_capacity(64 << 10, decoded(from));
    let mut to = BufWriter::with_capacity(64 << 10, to);
    let mut previous = b'\n';
    while let chunk @ [.., last] = from.fill_buf()? {
        // Each CR becomes LF, and an LF that follows one is dropped.
        let mut start = usize::from(previous == b'\r' && chunk[0] == b'\n');
        for end in memchr::memchr_iter(b'\r', chunk) {
            to.write_all(&chunk[start..end])?;
            if chunk.get(end + 1) != Some(&b'\n') {
                to.write_all(b"\n")?;
            }
            start = end + 1;
        }
        to.write_all(&chunk[start..])?;
        previous = *last;
        let length = chunk.len();
        from.consume(length);
    }
    if !matches!(previous, b'\n' | b'\r') {
        to.write_all(b"\n")?;
    }
    to.flush()
}

/// Bytes as a string, with those that are not UTF-8 written like `\xFF`.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02X}"));
    }
    text
}

/// One line with every control or invisible character spelled out, fit for any report.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for symbol in text.chars() {
        match symbol {
            '\0'..' ' => shown.extend(char::from_u32(0x2400 + u32::from(symbol))),
            '\u{7f}'..='\u{a0}'
            | '\u{ad}'
            | '\u{61c}'
            | '\u{2000}'..='\u{200f}'
            | '\u{2028}'..='\u{202f}'
            | '\u{205f}'..='\u{206f}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => shown.extend(symbol.escape_unicode()),
            _ => shown.push(symbol),
        }
    }
    shown
}

/// Like [`printable`], but keeps the line breaks, and tabs as spaces.
pub fn printable_lines(text: &str) -> String {
    let lines = text.split_terminator('\n').map(|line| printable(&line.replace('\t', "    ")));
    lines.collect::<Vec<_>>().join("\n")
}

/// At most `most` characters, with an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// How much of a text is worth showing.
#[derive(Clone, Copy)]
pub struct Room {
    pub size: ByteSize,
    pub lines: usize,
}

impl Room {
    pub const OUTPUT: Room = Room { size: ByteSize(1000), lines: 20 };
    /// An input is usually the longer, and says the more about a failure.
    pub const INPUT: Room = Room { size: ByteSize(3000), lines: 40 };
    pub const WHOLE: Room = Room { size: ByteSize::mib(1), lines: usize::MAX };
}

/// As much of the start of a file as there is room for, and its size if that is not all.
pub fn head(file: impl Read, size: ByteSize, room: Room) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.take(room.size.0).read_to_end(&mut bytes)?;
    let end =
        memchr::memchr_iter(b'\n', &bytes).nth(room.lines - 1).map_or(bytes.len(), |end| end + 1);
    let start = from_bytes(&bytes[..end]);
    if end as u64 == size.0 {
        return Ok(start);
    }
    let gap = if start.ends_with('\n') { "" } else { "…\n" };
    Ok(format!("{start}{gap}… ({size} in all)\n"))
}

/// The last lines of a text, each shortened.
pub fn tail(text: &str, most: usize) -> String {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let skipped = lines.len().saturating_sub(most);
    let gap = (skipped > 0).then_some(&"…");
    gap.into_iter().chain(&lines[skipped..]).map(|line| shortened(line, 200) + "\n").collect()
}

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few, and how many more there are.
pub fn some_of(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    const MOST: usize = 10;
    let more = items.len().checked_sub(MOST).filter(|&more| more > 0);
    let shown = items.take(MOST).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    shown + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let word = word.to_lowercase();
    let likeness = |other: &S| strsim::jaro_winkler(&word, &other.as_ref().to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (likeness(&candidate), candidate));
    scored.filter(|(score, _)| *score > 0.75).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn clean(bytes: &[u8]) -> Vec<u8> {
        crate::exec::Blob::from_bytes(bytes)
            .unwrap()
            .cleaned()
            .unwrap()
            .contents()
            .unwrap()
            .to_vec()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_way_of_saving_gives_the_same_text(text in "([a-cé語 ]{0,5}\n){0,6}[0-9]\n") {
            let windows = text.replace('\n', "\r\n");
            let marked = format!("\u{feff}{windows}");
            let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            let texts = [&text, text.trim_end(), &windows, &marked, &text.replace('\n', "\r")];
            for saved in texts.map(str::as_bytes).into_iter().chain([&little[..], &big]) {
                prop_assert_eq!(clean(saved), text.as_bytes());
            }
        }

        #[test]
        fn printable_text_has_no_control_characters(bytes: Vec<u8>) {
            prop_assert!(!printable(&from_bytes(&bytes)).contains(char::is_control));
        }
    }

    #[test]
    fn line_ends_survive_chunk_borders() {
        for lead in ["", "x", "xy"] {
            let windows = lead.to_owned() + &"1\r\n".repeat(100_000);
            assert!(clean(windows.as_bytes()) == windows.replace('\r', "").as_bytes());
        }
    }

    #[test]
    fn empty_files_and_odd_bytes_stay() {
        assert_eq!(clean(b""), b"");
        assert_eq!(clean(b"\xff\x00\n\n"), b"\xff\x00\n\n");
    }
}
