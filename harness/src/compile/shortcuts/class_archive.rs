//! An archive of javac's own classes, which the JVM maps in place of loading them one by one.

use super::{Kind, Order, Shortcut};
use crate::compile::command::utf8;
use crate::compile::languages::Build;
use crate::compile::{Builder, Result};
use crate::process::Command;

/// Compiling it loads the parts of javac that a contest's code needs.
const SAMPLE: &str = "import java.io.*; import java.util.*;
public class Sample {
    public static void main(String[] words) throws IOException {
        List<int[]> all = new ArrayList<>();
        all.sort((a, b) -> a[0] - b[0]);
        for (int[] each : all) System.out.println(each[0] + \" \" + new Scanner(System.in).next());
    }
}";

/// The archive that would suit `command`, if that starts javac.
pub fn order(build: &Build, command: &Command) -> Option<Order> {
    let javac = utf8(build.toolchain.of_family("javac")?).ok()?;
    let for_the_jvm = command.words.iter().filter(|word| word.starts_with("-J")).cloned();
    let words: Vec<String> = [javac].into_iter().chain(for_the_jvm).collect();
    let folder = build.builder.shortcuts.folder_for((
        Kind::ClassArchive,
        &words,
        build.toolchain.digest_of_tools(),
    ));
    Some(Order {
        kind: Kind::ClassArchive,
        command: Command { words, ..command.clone() },
        retries: Vec::new(),
        working_folder: folder.clone(),
        folder,
    })
}

/// Java 13 was the first that could make one.
pub(super) fn make(order: &Order, builder: &Builder) -> Result<Shortcut> {
    let (draft, archive) = (order.folder.join("draft"), order.folder.join("classes.jsa"));
    fs_err::write(order.folder.join("Sample.java"), SAMPLE)?;
    let dumped = order
        .run(builder, &["-J-XX:ArchiveClassesAtExit=draft", "-J-Xlog:disable", "Sample.java"])?;
    if dumped.is_none() || fs_err::rename(draft, &archive).is_err() {
        return Ok(Shortcut::default());
    }
    // An archive that has gone or no longer fits is passed over in silence.
    let flags =
        vec![format!("-J-XX:SharedArchiveFile={}", utf8(&archive)?), "-J-Xlog:disable".into()];
    Ok(Shortcut { flags, ..Shortcut::default() })
}
