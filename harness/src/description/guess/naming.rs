//! Writes a guessed layout as `input`, with names of the kind that a statement would use.

use super::lines::{Column, Length, Line, Tail};
use super::search::{Block, Extent};

const COUNTS: &str = "n m q k h w";
const SINGLES: &str = "k x y z d e f g";
const IN_A_ROW: &str = "x y z w u v l r e f g";
const ARRAYS: &str = "a b c d e f g";
const WORDS: &str = "s w p r";

#[derive(Default)]
struct Writer {
    text: String,
    taken: Vec<String>,
    /// By slot.
    names: Vec<String>,
}

pub fn written(blocks: &[Block]) -> String {
    let mut writer = Writer::default();
    writer.blocks(blocks, 0);
    writer.text
}

/// The slots that some length is by, whatever they stand for there.
fn lengths_in(block: &Block) -> Vec<usize> {
    match block {
        Block::Repeat(extent, body) => {
            let own = if let Extent::Of(length) = extent { length.slots() } else { Vec::new() };
            own.into_iter().chain(body.iter().flat_map(lengths_in)).collect()
        }
        Block::Line(line) => line.lengths().flat_map(Length::slots).collect(),
    }
}

impl Writer {
    fn blocks(&mut self, blocks: &[Block], depth: usize) {
        let outside = self.names.len();
        for (place, block) in blocks.iter().enumerate() {
            self.text += &"  ".repeat(depth);
            match block {
                Block::Line(line) => {
                    let counts_tests = matches!(blocks.get(place + 1), Some(Block::Repeat(_, body)) if body.len() > 1)
                        && line.columns.len() == 1;
                    let lengths = Vec::from_iter(blocks[place..].iter().flat_map(lengths_in));
                    self.line(
                        line,
                        &lengths,
                        if counts_tests { "t n" } else { COUNTS },
                        SINGLES,
                        depth,
                    );
                }
                Block::Repeat(extent, body) => {
                    self.text += &match extent {
                        Extent::Of(length) => format!("repeat {}:", self.length(*length)),
                        Extent::ToTheEnd => "repeat until end:".into(),
                        Extent::To(line) => format!("repeat until {line}:"),
                    };
                    if let [only @ Block::Line(line)] = &body[..] {
                        let outside = self.names.len();
                        self.text += " ";
                        self.line(
                            line,
                            &lengths_in(only),
                            "k c",
                            if line.columns.len() == 1 { ARRAYS } else { IN_A_ROW },
                            depth,
                        );
                        self.names.truncate(outside);
                    } else {
                        self.text += "\n";
                        self.blocks(body, depth + 1);
                    }
                }
            }
        }
        self.names.truncate(outside);
    }

    fn line(&mut self, line: &Line, lengths: &[usize], counts: &str, others: &str, depth: usize) {
        let mut pieces = Vec::new();
        for column in &line.columns {
            let name = match column {
                Column::Word(_) => self.fresh(WORDS),
                _ if lengths.contains(&self.names.len()) => self.fresh(counts),
                // As the n of `n m`, which only bounds something.
                _ if self.taken.is_empty() && *column == Column::Integer => self.fresh(COUNTS),
                _ => self.fresh(others),
            };
            pieces.push(name.clone() + &self.kind(*column));
            self.names.push(name);
        }
        match &line.tail {
            Tail::Nothing => {}
            Tail::Array(length, item) => {
                let (name, length) = (
                    self.fresh(ARRAYS),
                    length.map(|length| self.length(length)).unwrap_or_default(),
                );
                pieces.push(format!("{name}[{length}]{}", self.kind(*item)));
            }
            Tail::Text => pieces.push(self.fresh(WORDS) + ":text"),
            Tail::Forms(_) => pieces.push("one of:".into()),
        }
        self.text =
            (std::mem::take(&mut self.text) + &pieces.join(" ")).trim_end().to_owned() + "\n";
        if let Tail::Forms(forms) = &line.tail {
            for (word, form) in forms {
                let outside = self.names.len();
                self.text += &format!("{}{word} ", "  ".repeat(depth + 1));
                self.line(
                    form,
                    &Vec::from_iter(form.lengths().flat_map(Length::slots)),
                    "k c",
                    IN_A_ROW,
                    depth + 1,
                );
                self.names.truncate(outside);
            }
        }
    }

    fn fresh(&mut self, choices: &str) -> String {
        let numbered = (2..).map(|number| format!("{}{number}", &choices[..1]));
        let name = choices
            .split(' ')
            .map(String::from)
            .chain(numbered)
            .find(|name| !self.taken.contains(name));
        self.taken.extend(name.clone());
        name.unwrap_or_default()
    }

    fn kind(&self, column: Column) -> String {
        match column {
            Column::Integer => String::new(),
            Column::Decimal => ":decimal".into(),
            Column::Word(None) => ":word".into(),
            Column::Word(Some(length)) => format!(":word({})", self.length(length)),
        }
    }

    fn length(&self, length: Length) -> String {
        match length {
            Length::Fixed(length) => length.to_string(),
            Length::Scaled(slot, times, plus) => {
                let times = if times == 1 { String::new() } else { format!("{times}*") };
                let plus = if plus == 0 { String::new() } else { format!("{plus:+}") };
                format!("{times}{}{plus}", self.names[slot])
            }
            Length::Product(one, other) => format!("{}*{}", self.names[one], self.names[other]),
            Length::PowerOfTwo(slot) => format!("2^{}", self.names[slot]),
        }
    }
}
